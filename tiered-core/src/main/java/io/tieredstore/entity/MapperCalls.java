package io.tieredstore.entity;

import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.catalog.Gate;
import io.tieredstore.catalog.Switches;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Databases;
import io.tieredstore.sql.JoinedTransaction;
import io.tieredstore.sql.SqlRunner;
import io.tieredstore.sql.Table;
import io.tieredstore.sql.TableMappers;
import io.tieredstore.sql.Transactions;
import io.tieredstore.support.Chunks;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Runs the application's own MyBatis mappers on an entity's physical tables. */
public final class MapperCalls {

    private static final int TABLES_AT_ONCE = 4;

    private final FamilyTables tables;
    private final Transactions transactions;
    private final Databases databases;
    private final Switches switches;
    private final Gate gate;
    private final Function<List<Object>, Runnable> beginWrite;
    private final TableMappers mappers = new TableMappers();

    MapperCalls(FamilyTables tables, Infrastructure infrastructure, Function<List<Object>, Runnable> beginWrite) {
        this.tables = tables;
        this.transactions = infrastructure.transactions();
        this.databases = infrastructure.catalog().databases();
        this.switches = infrastructure.catalog().switches();
        this.gate = infrastructure.catalog().gate(tables.name());
        this.beginWrite = beginWrite;
    }

    /** Empty if the call returns null, or if the key's period has no tables. */
    public <M, R> Optional<R> onTableOf(Object key, Class<M> mapper, Function<M, ? extends @Nullable R> call) {
        var wrote = new AtomicBoolean();
        return tables.following(() -> tables.placement(tables.periodOf(key))
                .map(placement -> call.apply(bind(placement.tableOf(key), mapper, List.of(key), wrote))));
    }

    /** The results that are not null, in the order of the tables. */
    public <M, R> List<R> onEveryTable(Class<M> mapper, Function<M, ? extends @Nullable R> call) {
        // A transaction belongs to its thread.
        int atOnce = TransactionSynchronizationManager.isActualTransactionActive() ? 1 : TABLES_AT_ONCE;
        var results = new ArrayList<R>();
        for (List<Table> chunk : Chunks.of(tables.all(), atOnce)) {
            databases
                    .inParallel(
                            chunk,
                            table -> Optional.<R>ofNullable(
                                    call.apply(bind(table, mapper, List.of(), new AtomicBoolean(true)))))
                    .forEach(result -> result.ifPresent(results::add));
        }
        return results;
    }

    /** {@code begun} says that the call cannot simply be repeated on another table. */
    private <M> M bind(Table table, Class<M> mapper, List<Object> keys, AtomicBoolean begun) {
        return mappers.on(table, mapper, (writes, statement) -> {
            try {
                Object result = run(table.database(), keys, writes, statement);
                begun.compareAndSet(false, writes);
                return result;
            } catch (DataAccessException e) {
                if (begun.get() && switches.catchUp(e) && !tables.all().contains(table)) {
                    throw new TransientDataAccessResourceException(table.name()
                            + " has moved during this call. What it did before stands. Call again for the rest.");
                }
                throw e;
            }
        });
    }

    private Object run(Database database, List<Object> keys, boolean writes, Function<SqlRunner, Object> statement) {
        if (!writes) {
            gate.admitRead();
            JoinedTransaction reading = transactions.forReading();
            return statement.apply(
                    reading == null ? database.work() : tables.readerIn(reading).apply(database));
        }
        gate.admitWrite();
        JoinedTransaction joined = transactions.forWriting();
        if (joined != null) {
            transactions.writeCheck().before(joined, tables.name(), keys.stream());
        }
        Runnable ended = beginWrite.apply(keys);
        if (joined != null) {
            joined.afterEnd(ended);
            return statement.apply(joined.writer(database));
        }
        try {
            return statement.apply(database.work());
        } finally {
            ended.run();
        }
    }
}
