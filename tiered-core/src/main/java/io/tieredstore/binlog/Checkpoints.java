package io.tieredstore.binlog;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.support.Hashes;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Turns a follower's position and shapes into a short text and back. The shapes change seldom and are large, so they are
 * kept in the catalog's settings under their hash. The text is the format, that hash and the position.
 */
final class Checkpoints {

    /** Everything before the position has been handled. The shapes are null if they have been lost. */
    record Checkpoint(Position position, @Nullable TableShapes shapes) {}

    private static final String FORMAT = "1";
    private static final int SHAPES_KEPT = 3;

    private final Catalog catalog;
    private final String prefix;
    private final Deque<String> stored = new ArrayDeque<>();
    private @Nullable TableShapes lastShapes;

    Checkpoints(Catalog catalog, String follower) {
        this.catalog = catalog;
        this.prefix = "shapes:" + Long.toHexString(Hashes.of(follower)) + ":";
    }

    Optional<Checkpoint> read(String text) {
        String[] parts = text.split(" ", 3);
        if (parts.length < 3 || !parts[0].equals(FORMAT)) {
            return Optional.empty();
        }
        return Position.parse(parts[2]).map(position -> {
            lastShapes = catalog.settings()
                    .get(prefix + parts[1])
                    .map(TableShapes::fromJson)
                    .orElse(null);
            stored.add(parts[1]);
            return new Checkpoint(position, lastShapes);
        });
    }

    /** Its reader takes the tables as they are when it starts. */
    static String withoutShapes(Position position) {
        return FORMAT + " none " + position;
    }

    String write(Checkpoint checkpoint) {
        TableShapes shapes = checkpoint.shapes();
        if (shapes != null && !shapes.equals(lastShapes)) {
            String json = shapes.toJson();
            String hash = Long.toHexString(Hashes.of(json));
            catalog.settings().put(prefix + hash, json);
            lastShapes = shapes;
            stored.remove(hash);
            stored.add(hash);
            // The one before stays, in case this checkpoint is never stored.
            while (stored.size() > SHAPES_KEPT) {
                catalog.settings().remove(prefix + stored.remove());
            }
        }
        return FORMAT + " " + stored.peekLast() + " " + checkpoint.position();
    }
}
