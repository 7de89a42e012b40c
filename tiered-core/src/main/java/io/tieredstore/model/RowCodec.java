package io.tieredstore.model;

import static java.util.stream.Collectors.joining;

import io.tieredstore.support.ByteReader;
import io.tieredstore.support.ByteWriter;
import io.tieredstore.support.Hashes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns rows of stored values into cache bytes and back. */
public final class RowCodec {

    private final Storage[] storages;
    private final long fingerprint;

    public RowCodec(List<ColumnDefinition> columns) {
        this.storages = columns.stream().map(ColumnDefinition::storage).toArray(Storage[]::new);
        this.fingerprint = Hashes.of(
                columns.stream().map(c -> c.name() + " " + c.sqlType()).collect(joining(",")));
    }

    /** Differs between releases whose bytes the other would misread. */
    public long fingerprint() {
        return fingerprint;
    }

    public ByteWriter write(ByteWriter out, @Nullable Object[] row) {
        for (int i = 0; i < storages.length; i++) {
            Object value = row[i];
            out.writeByte(value == null ? 0 : 1);
            if (value != null) {
                storages[i].write(out, value);
            }
        }
        return out;
    }

    public @Nullable Object[] read(ByteReader in) {
        var row = new Object[storages.length];
        for (int i = 0; i < row.length; i++) {
            if (in.readByte() != 0) {
                row[i] = storages[i].read(in);
            }
        }
        return row;
    }
}
