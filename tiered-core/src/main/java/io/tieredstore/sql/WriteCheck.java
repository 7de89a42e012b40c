package io.tieredstore.sql;

import java.util.stream.Stream;

/** May refuse a write inside a transaction, by throwing before it is made. */
public interface WriteCheck {
    /** No keys means that the write is to all of the entity's tables. */
    void before(JoinedTransaction transaction, String entity, Stream<Object> keys);
}
