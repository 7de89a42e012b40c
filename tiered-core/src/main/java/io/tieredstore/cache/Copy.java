package io.tieredstore.cache;

import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * One entry that a read would use.
 *
 * @param checksum of its value
 * @param expiry tells it from a later entry with the same value
 */
record Copy(String tier, int checksum, long expiry) {

    static final String LOCAL = "local";
    static final String SHARED = "shared";

    /** Null stands for an absence. */
    static int checksumOf(byte @Nullable [] bytes, int offset) {
        if (bytes == null) {
            return 0;
        }
        var crc = new CRC32C();
        crc.update(bytes, offset, bytes.length - offset);
        return (int) crc.getValue() | 1;
    }
}
