package io.tieredstore.flow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.listener.Change;
import io.tieredstore.listener.Sink;
import io.tieredstore.model.Attribute;
import io.tieredstore.model.JsonValues;
import io.tieredstore.model.Keys;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.model.Storage;
import io.tieredstore.sql.Database;
import io.tieredstore.support.Chunks;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataRetrievalFailureException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A copy of an entity's rows in another store, for other programs to read. Writing a row twice is harmless. */
abstract class Mirror implements Sink<@Nullable Object[]> {

    private static final int KEYS_PER_CHECK = 1000;

    private final ShardedEntity<?> entity;
    private final FamilyRows keys;

    Mirror(ShardedEntity<?> entity, Catalog catalog) {
        this.entity = entity;
        this.keys = new FamilyRows(catalog, entity.name(), entity.family().keyColumns());
    }

    /** Stores each row, by its key, and removes those that are empty. */
    abstract void write(Map<Object, Optional<ObjectNode>> rows, long stamp);

    /** The keys that the copy has, as text. */
    abstract Stream<String> keys();

    @Override
    public final void accept(List<Change<@Nullable Object[]>> changes, long stamp) {
        var latest = new LinkedHashMap<Object, Optional<ObjectNode>>();
        for (Change<@Nullable Object[]> change : changes) {
            @Nullable Object[] row = change.after() != null ? change.after() : change.before();
            if (row != null) {
                latest.put(
                        requireNonNull(row[entity.id().position()]),
                        Optional.ofNullable(change.after()).map(this::toJson));
            }
        }
        write(latest, stamp);
    }

    private ObjectNode toJson(@Nullable Object[] row) {
        ObjectNode json = JsonValues.newObject();
        entity.model()
                .attributes()
                .forEach(attribute -> json.set(
                        attribute.column().name(), JsonValues.toTree(valueOf(attribute, row[attribute.position()]))));
        return json;
    }

    // A value that this release cannot read, such as a newer enum constant, is copied as it is stored.
    private static @Nullable Object valueOf(Attribute attribute, @Nullable Object stored) {
        try {
            return stored instanceof byte[] bytes
                    ? Base64.getEncoder().encodeToString(bytes)
                    : attribute.isConverted() ? stored : attribute.toJava(stored);
        } catch (DataRetrievalFailureException e) {
            return stored;
        }
    }

    @Override
    public final String definition() {
        return target() + " " + entity.family().columns();
    }

    abstract String target();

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
