package io.tieredstore.counter;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tieredstore.model.Keys;
import io.tieredstore.model.Storage;
import io.tieredstore.support.ByteReader;
import io.tieredstore.support.ByteWriter;
import io.tieredstore.support.Hashes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Format 1, as far as the client knows it: which partition has a key, and how a record spells it. The scripts know the
 * rest, and docs/counters.md describes the whole.
 */
final class CounterFormat {

    static final int PARTITIONS = 256;

    private static final int HASH_BYTES = 3;
    private static final int NUMBER_BYTES = 7;
    private static final int LONG_RECORD = 255;

    private final Storage keyType;
    private final long salt;
    private final byte[][] partitionKeys = new byte[PARTITIONS][];
    private final byte[][] receiptKeys = new byte[PARTITIONS][];

    CounterFormat(String prefix, Storage keyType) {
        this.keyType = keyType;
        this.salt = Hashes.of(prefix);
        for (int partition = 0; partition < PARTITIONS; partition++) {
            String key = prefix + ":{" + partition + "}";
            partitionKeys[partition] = key.getBytes(UTF_8);
            receiptKeys[partition] = (key + ":receipts").getBytes(UTF_8);
        }
    }

    byte[] partitionKey(int partition) {
        return partitionKeys[partition];
    }

    byte[] receiptKey(int partition) {
        return receiptKeys[partition];
    }

    int partitionOf(Object key) {
        return (int) (hash(key) >>> 56);
    }

    /** The key as its record has it. No id is the start of another, and the first three bytes choose the bucket. */
    byte[] idOf(Object key) {
        long hash = hash(key);
        var id = new byte[key instanceof Long ? NUMBER_BYTES : HASH_BYTES];
        for (int i = 0; i < id.length; i++) {
            id[i] = (byte) (hash >>> (48 - 8 * i));
        }
        if (key instanceof Long) {
            return id;
        }
        var out = new ByteWriter().writeRaw(id);
        keyType.write(out, key);
        return out.toBytes();
    }

    // The salt keeps those who choose keys from crowding one bucket.
    private long hash(Object key) {
        return Hashes.of(salt ^ (key instanceof Long number ? number : Keys.hash(key)));
    }

    List<Map.Entry<Object, Counts>> records(int partition, byte[] bucket) {
        var records = new ArrayList<Map.Entry<Object, Counts>>();
        for (var in = ByteBuffer.wrap(bucket); in.hasRemaining(); ) {
            int length = Byte.toUnsignedInt(in.get());
            var record = new byte[length == LONG_RECORD ? Short.toUnsignedInt(in.getShort()) : length];
            in.get(record);
            var fields = new ByteReader(record, keyType == Storage.INTEGER ? 0 : HASH_BYTES);
            Object key = keyType == Storage.INTEGER ? Long.valueOf(number(partition, fields)) : keyType.read(fields);
            records.add(Map.entry(key, Counts.read(fields)));
        }
        return records;
    }

    // A number's hash can be reversed, so the partition and the other seven bytes are the whole key.
    private long number(int partition, ByteReader in) {
        long hash = partition;
        for (int i = 0; i < NUMBER_BYTES; i++) {
            hash = hash << 8 | in.readByte();
        }
        return Hashes.reverse(hash) ^ salt;
    }
}
