package io.tieredstore.sql;

import java.util.function.Supplier;

/** Hears of each round trip to a database when it has ended, well or badly, on the thread that made it. */
@FunctionalInterface
public interface StatementObserver {

    StatementObserver NONE = (nanos, sql) -> {};

    void ran(long nanos, Supplier<Sql> sql);
}
