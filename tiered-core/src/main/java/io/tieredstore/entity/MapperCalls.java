package io.tieredstore.entity;

import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Databases;
import io.tieredstore.sql.JoinedTransaction;
import io.tieredstore.sql.Table;
import io.tieredstore.sql.TableMappers;
import io.tieredstore.sql.Transactions;
import io.tieredstore.support.Chunks;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Runs the application's own MyBatis mappers on an entity's physical tables. */
public final class MapperCalls {

    private static final int TABLES_AT_ONCE = 4;

    private final FamilyTables tables;
    private final Transactions transactions;
    private final Databases databases;
    private final Function<List<Object>, Runnable> beginWrite;
    private final TableMappers mappers = new TableMappers();

    MapperCalls(FamilyTables tables, Infrastructure infrastructure, Function<List<Object>, Runnable> beginWrite) {
        this.tables = tables;
        this.transactions = infrastructure.transactions();
        this.databases = infrastructure.catalog().databases();
        this.beginWrite = beginWrite;
    }

    /** Empty if the call returns null, or if the key's period has no tables. */
    public <M, R> Optional<R> onTableOf(Object key, Class<M> mapper, Function<M, ? extends @Nullable R> call) {
        return tables.locate(List.of(key)).values().stream()
                .flatMap(share -> share.keySet().stream())
                .findFirst()
                .map(table -> call.apply(bind(table, mapper, List.of(key))));
    }

    /** The results that are not null, in the order of the tables. */
    public <M, R> List<R> onEveryTable(Class<M> mapper, Function<M, ? extends @Nullable R> call) {
        // A transaction belongs to its thread.
        int atOnce = TransactionSynchronizationManager.isActualTransactionActive() ? 1 : TABLES_AT_ONCE;
        var results = new ArrayList<R>();
        for (List<Table> chunk : Chunks.of(tables.all(), atOnce)) {
            databases
                    .inParallel(chunk, table -> Optional.<R>ofNullable(call.apply(bind(table, mapper, List.of()))))
                    .forEach(result -> result.ifPresent(results::add));
        }
        return results;
    }

    private <M> M bind(Table table, Class<M> mapper, List<Object> keys) {
        Database database = table.database();
        return mappers.on(table, mapper, (writes, statement) -> {
            JoinedTransaction joined = writes ? transactions.forWriting() : transactions.forReading();
            if (!writes) {
                return statement.apply(joined == null ? database.work() : joined.reader(database));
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
        });
    }
}
