package io.tieredstore.entity;

import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.id.Ids;
import io.tieredstore.model.Attribute;
import io.tieredstore.model.Keys;
import io.tieredstore.model.ShardedEntity;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataIntegrityViolationException;

/** Decides what saving or deleting an entity means: which key, which version, which kind of statement. */
final class WritePlanner<T> {

    private final ShardedEntity<T> entity;
    private final Ids ids;

    WritePlanner(ShardedEntity<T> entity, Ids ids) {
        this.entity = entity;
        this.ids = ids;
    }

    RowWrite save(T object, boolean insertOnly) {
        return save(object, insertOnly, this::newKey);
    }

    RowWrite save(T object, boolean insertOnly, Supplier<Object> newKey) {
        @Nullable Object[] row = entity.model().toRow(object);
        Attribute id = entity.id();
        Attribute version = entity.version();
        Object key = assigned(id, row[id.position()]);
        Long expected = version == null ? null : (Long) assigned(version, row[version.position()]);
        RowWrite.Kind kind;
        if (insertOnly || key == null || (version != null && expected == null)) {
            kind = RowWrite.Kind.INSERT;
        } else {
            kind = version == null ? RowWrite.Kind.UPSERT : RowWrite.Kind.UPDATE;
        }
        boolean keyIsNew = key == null;
        if (key == null) {
            key = newKey.get();
            row[id.position()] = key;
        } else if (kind != RowWrite.Kind.UPDATE) {
            checkTime(key);
        }
        if (version != null && (expected == null || kind == RowWrite.Kind.UPDATE)) {
            row[version.position()] =
                    expected != null ? expected + 1 : version.javaType().isPrimitive() ? 1L : 0L;
        }
        var write = new RowWrite(kind, key, row, kind == RowWrite.Kind.UPDATE ? expected : null);
        write.keyIsNew = keyIsNew;
        return write;
    }

    /** Empty for an entity that has never had a key. */
    Optional<RowWrite> delete(T object) {
        Object key = assigned(entity.id(), entity.model().get(object, entity.id()));
        Attribute version = entity.version();
        Object expected = version == null
                ? null
                : assigned(version, version.toStored(entity.model().get(object, version)));
        return key == null || !Keys.isStorable(key)
                ? Optional.empty()
                : Optional.of(RowWrite.delete(key, (Long) expected));
    }

    // As in the rest of Spring Data, a primitive's zero stands for null.
    private static @Nullable Object assigned(Attribute attribute, @Nullable Object stored) {
        return attribute.javaType().isPrimitive() && Objects.equals(stored, 0L) ? null : stored;
    }

    private Object newKey() {
        return key(ids.newId(entity.sharded().flag()));
    }

    Object newKeyAt(Instant time) {
        return key(ids.newIdAt(time, entity.sharded().flag()));
    }

    private Object key(long id) {
        return switch (entity.id().column().storage()) {
            case INTEGER -> Long.valueOf(id);
            case TEXT -> Long.toString(id);
            default -> {
                // Version 7: time first, which keeps inserts at the end of the table.
                UUID random = UUID.randomUUID();
                yield new UUID(
                        ids.layout().millisOf(id) << 16 | 0x7000 | (random.getMostSignificantBits() & 0xfff),
                        random.getLeastSignificantBits());
            }
        };
    }

    private void checkTime(Object key) {
        if (entity.sharded().period() != ShardPeriod.NONE && !ids.isPlausible((Long) key)) {
            throw new DataIntegrityViolationException(entity.id().label() + " is " + key + ", which is negative or more"
                    + " than a day in the future. Leave it null, or take one from newIdAt().");
        }
    }
}
