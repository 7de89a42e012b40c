package io.tieredstore.cache;

import static java.util.Objects.requireNonNull;

import io.tieredstore.support.ByteReader;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A value or an absence in this instance's memory, and until when it may be served. Times are {@link System#nanoTime()}. */
final class Loaded<V> {

    private static final int OVERHEAD_BYTES = 220;

    // Ready to return, so that a hit allocates nothing. Null if each caller needs a copy.
    @SuppressWarnings("NullableOptional")
    private final @Nullable Optional<V> shared;

    private final byte @Nullable [] bytes;
    private final int offset;
    private final long expiresAt;
    private final long freshUntil;
    final int weight;
    private final int checksum;

    /** How many hits the eviction policy has been told of. Races only make it inexact. */
    byte reportedHits;

    /** Its key, if that is a number. Set before it enters the local tier. */
    long number;

    /** Whether it has left the local tier. */
    volatile boolean retired;

    /**
     * @param bytes null for an absence
     * @param freshUntil until when it is within the staleness bound even without proof
     */
    Loaded(Values<V> values, byte @Nullable [] bytes, int offset, long expiresAt, long freshUntil) {
        if (bytes == null) {
            this.shared = Optional.empty();
        } else {
            this.shared = values.areImmutable() ? Optional.of(values.decode(new ByteReader(bytes, offset))) : null;
        }
        this.bytes = shared == null ? bytes : null;
        this.offset = offset;
        this.checksum = Copy.checksumOf(bytes, offset);
        this.expiresAt = expiresAt;
        this.freshUntil = freshUntil;

        this.weight = OVERHEAD_BYTES
                + (bytes == null ? 0 : shared == null ? bytes.length : values.heapPerByte() * bytes.length);
    }

    boolean isUsable(long now, Freshness freshness) {
        return expiresAt - now > 0 && (freshness.isProven(now) || freshUntil - now > 0);
    }

    Copy copy() {
        return new Copy(Copy.LOCAL, checksum, expiresAt);
    }

    Optional<V> value(Values<V> values) {
        return shared != null ? shared : Optional.of(values.decode(new ByteReader(requireNonNull(bytes), offset)));
    }
}
