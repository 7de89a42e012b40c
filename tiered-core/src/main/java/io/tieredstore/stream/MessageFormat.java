package io.tieredstore.stream;

import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.Keys;
import io.tieredstore.model.Storage;
import io.tieredstore.support.ByteReader;
import io.tieredstore.support.ByteWriter;
import io.tieredstore.support.Hashes;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataRetrievalFailureException;

/**
 * The stored form of a stream's messages.
 *
 * <p>A payload names each value by its column's place in the catalog, where columns are only ever added, and leaves out
 * nulls. So every release reads every other's, and a new field that is null does not change a message's digest.
 */
final class MessageFormat {
    static final int VERSION = 1;

    private final List<ColumnDefinition> columns;
    private final Storage[] storages;
    private final int typePosition;

    /** {@code typeColumn} is null if messages have no type. */
    MessageFormat(List<ColumnDefinition> columns, @Nullable String typeColumn) {
        this.columns = columns;
        this.storages = columns.stream().map(ColumnDefinition::storage).toArray(Storage[]::new);
        this.typePosition = typeColumn == null ? -1 : positionOf(columns, typeColumn);
    }

    static int positionOf(List<ColumnDefinition> columns, String name) {
        return IntStream.range(0, columns.size())
                .filter(i -> columns.get(i).name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow();
    }

    MessageFormat withColumns(List<ColumnDefinition> more) {
        return new MessageFormat(more, typePosition < 0 ? null : typeColumn());
    }

    List<ColumnDefinition> columns() {
        return columns;
    }

    String typeColumn() {
        return columns.get(typePosition).name();
    }

    @Nullable
    String typeOf(Message message) {
        return typePosition < 0 ? null : (String) message.row()[typePosition];
    }

    byte[] payload(@Nullable Object[] row) {
        ByteWriter out = new ByteWriter().writeByte(VERSION);
        for (int i = Message.KEY_COLUMNS; i < storages.length; i++) {
            Object value = row[i];
            if (value != null) {
                storages[i].write(out.writeVarLong(i), value);
            }
        }
        return out.toBytes();
    }

    /** A row with all but its key. */
    @Nullable
    Object[] row(byte[] payload) {
        var in = new ByteReader(payload, 0);
        int version = in.readByte();
        if (version != VERSION) {
            throw new DataRetrievalFailureException("A stored message has format " + version
                    + ", and this release reads " + VERSION + ". Upgrade Tiered Store.");
        }
        var row = new Object[storages.length];
        while (in.hasMore()) {
            int position = (int) in.readVarLong();
            if (position >= storages.length) {
                break; // The rest is what a later release added.
            }
            row[position] = storages[position].read(in);
        }
        return row;
    }

    /** Tells a resend from another message of the same instant. A weak hash would lose one of two that collide. */
    static UUID digest(byte[] payload) {
        return Keys.uuid(Hashes.sha256().digest(payload));
    }
}
