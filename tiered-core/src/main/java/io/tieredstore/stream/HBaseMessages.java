package io.tieredstore.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tieredstore.hbase.HBaseCell;
import io.tieredstore.hbase.HBaseRow;
import io.tieredstore.hbase.HBaseTable;
import io.tieredstore.hbase.RowChange;
import io.tieredstore.hbase.RowRange;
import io.tieredstore.model.Keys;
import io.tieredstore.support.ByteReader;
import io.tieredstore.support.ByteWriter;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Messages as rows of one cell. The key is salt, device, time and digest, so a resend overwrites itself. The device
 * has its length in front, so no name is a prefix of another. The cell's qualifier is the type, by which the region
 * server can select, and its timestamp is the message's time, from which retention counts.
 */
final class HBaseMessages implements MessageStore {
    private static final int DIGEST_BYTES = 16;

    private final HBaseTable table;
    private final MessageFormat format;

    HBaseMessages(HBaseTable table, MessageFormat format) {
        this.table = table;
        this.format = format;
    }

    @Override
    public void write(List<Message> messages) {
        var puts = new ArrayList<RowChange>(messages.size());
        for (Message message : messages) {
            byte[] key = keyPrefix(message.device(), message.time())
                    .writeRaw(Keys.bytes(message.digest()))
                    .toBytes();
            var cell = new HBaseCell(qualifier(format.typeOf(message)), message.payload());
            puts.add(RowChange.put(key, micros(message.time()) / 1000, List.of(cell)));
        }
        table.write(puts);
    }

    @Override
    public Stream<@Nullable Object[]> read(Selection selection) {
        var range = new RowRange(
                keyPrefix(selection.device(), selection.from()).toBytes(),
                keyPrefix(selection.device(), selection.to()).toBytes(),
                selection.newestFirst(),
                selection.type() == null ? null : qualifier(selection.type()));
        return table.scan(range, selection.limit()).map(found -> row(selection.device(), found));
    }

    private @Nullable Object[] row(Object device, HBaseRow found) {
        @Nullable Object[] row = format.row(requireNonNull(found.cells().get(0).value()));
        long micros = new ByteReader(found.key(), found.key().length - DIGEST_BYTES - Long.BYTES).readLong();
        row[Message.DEVICE] = device;
        row[Message.TIME] =
                LocalDateTime.ofEpochSecond(micros / 1_000_000, (int) (micros % 1_000_000) * 1000, ZoneOffset.UTC);
        return row;
    }

    private static ByteWriter keyPrefix(Object device, LocalDateTime time) {
        ByteWriter key = HBaseTable.salted(device);
        Keys.write(key, device);
        return key.writeLong(micros(time));
    }

    private static long micros(LocalDateTime time) {
        return time.toEpochSecond(ZoneOffset.UTC) * 1_000_000
                + time.toLocalTime().toNanoOfDay() / 1000 % 1_000_000;
    }

    private static byte[] qualifier(@Nullable String type) {
        return (type == null ? "m" : "m:" + type).getBytes(UTF_8);
    }
}
