package io.tieredstore.harness;

import java.util.List;

/** What an operation is about. Each key of a subject holds a number that starts at 0, and that a write raises by one. */
public enum Subject {
    /** By month on the first database, with an index on the second. Plain SQL changes it too. */
    POST,
    /** By month on the second database, with an index there whose owner changes at each write. */
    CARD,
    /** By hash on both databases and cached in memcached, with a unique handle that changes at each write. */
    ACCOUNT,
    /** By hash on both databases, and cached in Redis alone. Plain SQL changes it too. */
    NOTE,
    /** The watched rows of a large table that only plain SQL changes, all at once. */
    BALLAST,
    /** A unique handle that all workers try to take. Its number is how many accounts have it. */
    PRIZE,
    /** A row that one worker inserts, which makes its number 1, and later deletes, which makes it 2. */
    VISITOR,
    COUNTER;

    public static final int KEYS = 256;

    static final List<Subject> ROWS = List.of(POST, CARD, ACCOUNT, NOTE, BALLAST);
}
