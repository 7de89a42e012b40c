package io.tieredstore.entity;

import static java.util.Objects.requireNonNull;

import io.tieredstore.model.Attribute;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.sql.FamilySql;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.Table;
import io.tieredstore.sql.Transaction;
import io.tieredstore.support.Chunks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.OptimisticLockingFailureException;

/** The statements for one database's share of a write, and the check of their outcome. */
final class ContentStatements {

    private final ShardedEntity<?> entity;
    private final FamilySql sql;
    private final List<Sql> statements = new ArrayList<>();
    private final Map<Integer, RowWrite> mustMatch = new HashMap<>();

    ContentStatements(ShardedEntity<?> entity, FamilySql sql, Map<Table, List<RowWrite>> writes) {
        this.entity = entity;
        this.sql = sql;
        writes.forEach((table, all) -> {
            List<RowWrite> rows = all.stream().filter(write -> !write.skipped).toList();
            int from = 0;
            for (int i = 1; i <= rows.size(); i++) {
                if (i == rows.size() || !shareStatement(rows.get(from), rows.get(i))) {
                    add(table, rows.subList(from, i));
                    from = i;
                }
            }
        });
    }

    private static boolean shareStatement(RowWrite a, RowWrite b) {
        return a.kind == b.kind && a.expectedVersion == null && b.expectedVersion == null;
    }

    private void add(Table table, List<RowWrite> run) {
        RowWrite first = run.get(0);
        if (first.expectedVersion != null) {
            mustMatch.put(statements.size(), first);
            Sql statement =
                    first.kind == RowWrite.Kind.DELETE ? sql.delete(table, List.of(first.key)) : update(table, first);
            String version = Sql.quote(requireNonNull(entity.version()).column().name());
            statements.add(statement.append(" AND " + version + "=").value(first.expectedVersion));
        } else if (first.kind == RowWrite.Kind.DELETE) {
            Chunks.of(run.stream().map(write -> write.key).toList(), FamilySql.KEYS_PER_LIST)
                    .forEach(keys -> statements.add(sql.delete(table, keys)));
        } else {
            List<@Nullable Object[]> rows = run.stream().map(write -> write.row).toList();
            statements.addAll(first.kind == RowWrite.Kind.INSERT ? sql.insert(table, rows) : sql.upsert(table, rows));
        }
    }

    private Sql update(Table table, RowWrite write) {
        var assignments = new Sql();
        for (Attribute attribute : entity.model().attributes()) {
            if (!attribute.equals(entity.id())) {
                assignments
                        .separate(",")
                        .append(Sql.quote(attribute.column().name()))
                        .append("=")
                        .value(write.row[attribute.position()]);
            }
        }
        return sql.whereKeyIn(Sql.of("UPDATE " + table.quoted() + " SET ").append(assignments), List.of(write.key));
    }

    /**
     * Runs these statements and then {@code more}, and commits if the transaction is the library's.
     *
     * @param versionsChecked whether the rows are locked, and have the expected versions
     */
    void commit(Transaction transaction, List<Sql> more, boolean versionsChecked) {
        // A stale version must be seen before the commit, unless its statement is all there is to undo.
        if (versionsChecked || mustMatch.isEmpty() || (statements.size() == 1 && more.isEmpty())) {
            check(transaction.commitWith(
                    Stream.concat(statements.stream(), more.stream()).toList()));
        } else {
            run(transaction);
            transaction.commitWith(more);
        }
    }

    void run(Transaction transaction) {
        check(transaction.execute(statements));
    }

    private void check(List<Integer> counts) {
        mustMatch.forEach((index, write) -> {
            if (counts.get(index) == 0) {
                throw stale(entity, write);
            }
        });
    }

    static OptimisticLockingFailureException stale(ShardedEntity<?> entity, RowWrite write) {
        return new OptimisticLockingFailureException("The " + entity.name()
                + (write.key instanceof String ? "" : " " + write.key) + " was changed or deleted since version "
                + write.expectedVersion + ". Read it again, then repeat the change.");
    }
}
