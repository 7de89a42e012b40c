package io.tieredstore.flow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.listener.Change;
import io.tieredstore.listener.Sink;
import io.tieredstore.model.JsonValues;
import io.tieredstore.model.Keys;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.model.Storage;
import io.tieredstore.sql.Database;
import io.tieredstore.support.Chunks;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A copy of an entity's rows in another store, for other programs to read. Writing a row twice is harmless. */
abstract class Mirror<T> implements Sink<T> {

    private static final int KEYS_PER_CHECK = 1000;

    private final ShardedEntity<T> entity;
    private final FamilyRows keys;

    Mirror(ShardedEntity<T> entity, Catalog catalog) {
        this.entity = entity;
        this.keys = new FamilyRows(catalog, entity.name(), entity.family().keyColumns());
    }

    /** Stores each row, by its key, and removes those that are empty. */
    abstract void write(Map<Object, Optional<ObjectNode>> rows, long stamp);

    /** The keys that the copy has, as text. */
    abstract Stream<String> keys();

    @Override
    public final void accept(List<Change<T>> changes, long stamp) {
        var latest = new LinkedHashMap<Object, Optional<ObjectNode>>();
        for (Change<T> change : changes) {
            T object = change.after() != null ? change.after() : change.before();
            if (object != null) {
                latest.put(
                        requireNonNull(entity.model().get(object, entity.id())),
                        Optional.ofNullable(change.after()).map(this::toJson));
            }
        }
        write(latest, stamp);
    }

    private ObjectNode toJson(T object) {
        ObjectNode row = JsonValues.newObject();
        entity.model()
                .attributes()
                .forEach(attribute -> row.set(
                        attribute.column().name(),
                        JsonValues.toTree(entity.model().get(object, attribute))));
        return row;
    }

    /** A value without JSON's quotes, or null. */
    static byte @Nullable [] text(JsonNode value) {
        return value.isNull() ? null : (value.isContainer() ? value.toString() : value.asString()).getBytes(UTF_8);
    }

    /** Removes the rows that MySQL no longer has. */
    @Override
    public final void beforeBackfill(long stamp) {
        Storage storage = entity.id().column().storage();
        Chunks.forEach(keys().flatMap(text -> Keys.parse(text, storage).stream()), KEYS_PER_CHECK, copied -> {
            Set<Object> existing = keys.find(copied, Database::work, "").keySet();
            write(
                    copied.stream()
                            .distinct()
                            .filter(key -> !existing.contains(key))
                            .collect(Collectors.toMap(key -> key, key -> Optional.empty())),
                    stamp);
        });
    }
}
