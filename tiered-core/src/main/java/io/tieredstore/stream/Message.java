package io.tieredstore.stream;

import static java.util.Objects.requireNonNull;

import java.time.LocalDateTime;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A message on its way to a store.
 *
 * @param row stored values in the order of the catalog's columns, which begin with the key
 * @param payload the values outside the key, encoded
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too many to copy.
record Message(@Nullable Object[] row, byte[] payload) {
    static final int DEVICE = 0;
    static final int TIME = 1;
    static final int DIGEST = 2;
    static final int KEY_COLUMNS = 3;

    Object device() {
        return requireNonNull(row[DEVICE]);
    }

    LocalDateTime time() {
        return (LocalDateTime) requireNonNull(row[TIME]);
    }

    UUID digest() {
        return (UUID) requireNonNull(row[DIGEST]);
    }
}
