package io.tieredstore.cache;

import io.tieredstore.model.Keys;
import io.tieredstore.support.ByteWriter;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The bytes under a key of the shared tier, format 1: a kind, then either a lease's unique token, or the epoch, the
 * fingerprint XOR the slot's epoch, the expiry in milliseconds since 1970 and the value.
 */
final class SharedEntry {

    static final int VALUE_OFFSET = 1 + 3 * Long.BYTES;

    private static final int LEASE = 0x10;
    private static final int VALUE = 0x11;
    private static final int ABSENT = 0x12;

    // A random UUID for each lease would take a lock that all threads share.
    private static final long INSTANCE = UUID.randomUUID().getLeastSignificantBits();
    private static final AtomicLong LEASES = new AtomicLong(UUID.randomUUID().getMostSignificantBits());

    private SharedEntry() {}

    static byte[] newLease() {
        var token = new UUID(INSTANCE, LEASES.incrementAndGet());
        return new ByteWriter().writeByte(LEASE).writeRaw(Keys.bytes(token)).toBytes();
    }

    static byte[] of(byte @Nullable [] value, long epoch, long fingerprint, long expiryMillis) {
        var out = new ByteWriter()
                .writeByte(value == null ? ABSENT : VALUE)
                .writeLong(epoch)
                .writeLong(fingerprint)
                .writeLong(expiryMillis);
        return (value == null ? out : out.writeRaw(value)).toBytes();
    }

    static boolean isLease(byte[] entry) {
        return entry.length > 0 && entry[0] == LEASE;
    }

    static boolean isAbsence(byte[] entry) {
        return entry[0] == ABSENT;
    }

    /** Whether this is a value or an absence that a reader with this epoch and fingerprint may use. */
    static boolean isLive(byte[] entry, long epoch, long fingerprint) {
        if (entry.length < VALUE_OFFSET || (entry[0] != VALUE && entry[0] != ABSENT)) {
            return false;
        }
        var header = ByteBuffer.wrap(entry);
        return header.getLong(1) >= epoch && header.getLong(1 + Long.BYTES) == fingerprint;
    }

    static long expiryMillis(byte[] entry) {
        return ByteBuffer.wrap(entry).getLong(1 + 2 * Long.BYTES);
    }
}
