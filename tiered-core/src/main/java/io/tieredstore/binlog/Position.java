package io.tieredstore.binlog;

import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToLongFunction;

/**
 * A place in one server's binlog.
 *
 * @param offset where a transaction starts
 * @param events how many events of that transaction are done, and {@code rows} how many rows of the next
 */
record Position(String identity, long offset, long events, long rows, String file) {

    static Optional<Position> parse(String text) {
        String[] parts = text.split(" ", 5);
        return parts.length < 5
                ? Optional.empty()
                : Optional.of(new Position(
                        parts[0],
                        Long.parseLong(parts[1]),
                        Long.parseLong(parts[2]),
                        Long.parseLong(parts[3]),
                        parts[4]));
    }

    /** The position that one of Debezium's offsets names, in the same binlog. */
    Position movedTo(Map<String, ?> to) {
        ToLongFunction<String> number = name -> Long.parseLong(Objects.toString(to.get(name), "0"));
        return new Position(
                identity,
                number.applyAsLong("pos"),
                number.applyAsLong("event"),
                number.applyAsLong("row"),
                String.valueOf(to.get("file")));
    }

    Map<String, Object> toOffset() {
        return Map.of("file", file, "pos", offset, "event", events, "row", rows);
    }

    boolean hasReached(Position other) {
        return Comparator.comparingInt((Position p) -> p.file.length())
                        .thenComparing(Position::file)
                        .thenComparingLong(Position::offset)
                        .compare(this, other)
                >= 0;
    }

    @Override
    public String toString() {
        return identity + " " + offset + " " + events + " " + rows + " " + file;
    }
}
