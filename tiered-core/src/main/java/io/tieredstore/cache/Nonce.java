package io.tieredstore.cache;

/**
 * A heartbeat that an instance wrote to a database.
 *
 * @param sentAt that instance's {@link System#nanoTime()} just before, which only it can interpret
 */
public record Nonce(long instance, String database, long sentAt) {}
