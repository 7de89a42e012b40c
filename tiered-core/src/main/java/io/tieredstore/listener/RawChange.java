package io.tieredstore.listener;

import io.tieredstore.binlog.BinlogEvent;
import io.tieredstore.binlog.RowImage;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.Keys;
import io.tieredstore.model.Storage;
import io.tieredstore.model.TableFamily;
import io.tieredstore.support.ByteReader;
import io.tieredstore.support.ByteWriter;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataRetrievalFailureException;

/** A change as rows of stored values, so that it can be parked even if this release cannot make an entity of it. */
final class RawChange {

    private static final int FORMAT = 1;

    final Change.Kind kind;
    final @Nullable Object key;
    final Instant time;
    private final @Nullable Object @Nullable [] before;
    private final @Nullable Object @Nullable [] after;

    RawChange(
            Change.Kind kind,
            @Nullable Object key,
            @Nullable Object @Nullable [] before,
            @Nullable Object @Nullable [] after,
            Instant time) {
        this.kind = kind;
        this.key = key;
        this.before = before;
        this.after = after;
        this.time = time;
    }

    static RawChange gap() {
        return new RawChange(Change.Kind.GAP, null, null, null, Instant.now());
    }

    static RawChange of(BinlogEvent.Row event, TableFamily family) {
        Function<@Nullable RowImage, @Nullable Object @Nullable []> row =
                image -> image == null ? null : image.values(family.columns());
        Change.Kind kind = event.before() == null
                ? Change.Kind.INSERT
                : event.after() == null ? Change.Kind.DELETE : Change.Kind.UPDATE;
        return new RawChange(
                kind,
                event.images().findFirst().orElseThrow().key(family.keyColumns()),
                row.apply(event.before()),
                row.apply(event.after()),
                event.time());
    }

    <T> Change<T> typed(Function<@Nullable Object[], T> fromRow) {
        return new Change<>(
                kind, before == null ? null : fromRow.apply(before), after == null ? null : fromRow.apply(after), time);
    }

    /** The same for all changes that must stay in order. */
    long keyHash() {
        return key == null ? 0 : Keys.hash(key);
    }

    /** Format 1: kind, time, key, then each image's values under their columns' names, for a release with other fields. */
    byte[] encode(List<ColumnDefinition> columns) {
        var out = new ByteWriter()
                .writeByte(FORMAT)
                .writeString(kind.name())
                .writeVarLong(ChronoUnit.MILLIS.between(Instant.EPOCH, time));
        if (key != null) {
            Keys.write(out, key);
        }
        write(out, before, columns);
        write(out, after, columns);
        return out.toBytes();
    }

    private static void write(ByteWriter out, @Nullable Object @Nullable [] row, List<ColumnDefinition> columns) {
        out.writeVarLong(
                row == null ? -1 : Arrays.stream(row).filter(Objects::nonNull).count());
        for (int i = 0; row != null && i < row.length; i++) {
            Object value = row[i];
            if (value != null) {
                Storage storage = columns.get(i).storage();
                storage.write(out.writeString(columns.get(i).name()).writeString(storage.name()), value);
            }
        }
    }

    static RawChange decode(byte[] bytes, List<ColumnDefinition> columns) {
        var in = new ByteReader(bytes, 0);
        if (in.readByte() != FORMAT) {
            throw new DataRetrievalFailureException("A change was parked by a later release. Replay it with that one.");
        }
        Change.Kind kind = Change.Kind.valueOf(in.readString());
        Instant time = Instant.ofEpochMilli(in.readVarLong());
        Object key = kind == Change.Kind.GAP ? null : Keys.read(in);
        return new RawChange(kind, key, read(in, columns), read(in, columns), time);
    }

    private static @Nullable Object @Nullable [] read(ByteReader in, List<ColumnDefinition> columns) {
        long count = in.readVarLong();
        var values = new HashMap<String, Object>();
        for (int i = 0; i < count; i++) {
            values.put(in.readString(), Storage.valueOf(in.readString()).read(in));
        }
        return count < 0
                ? null
                : columns.stream().map(column -> values.get(column.name())).toArray();
    }
}
