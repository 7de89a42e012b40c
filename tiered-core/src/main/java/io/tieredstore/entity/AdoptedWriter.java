package io.tieredstore.entity;

import static java.util.Objects.requireNonNull;

import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.catalog.Gate;
import io.tieredstore.catalog.TableDescription;
import io.tieredstore.model.Adoption;
import io.tieredstore.model.Attribute;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.sql.AdoptedSql;
import io.tieredstore.sql.JoinedTransaction;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.SqlRunner;
import io.tieredstore.sql.Table;
import io.tieredstore.sql.Transactions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.NonTransientDataAccessException;

/**
 * Writes rows to an adopted table, all or nothing. Each is locked, written and read back, because the server has the
 * last word on ids, defaults, rounding and the key's spelling, and because an upsert could hit a row that shares another
 * unique key.
 */
final class AdoptedWriter {

    /** Stands for the key of a row until the table has generated it. */
    static final Long GENERATED = 0L;

    private final ShardedEntity<?> entity;
    private final FamilyRows rows;
    private final AdoptedTable adopted;
    private final Adoption adoption;
    private final Table table;
    private final Transactions transactions;
    private final Gate gate;
    private final Function<List<Object>, Runnable> beginWrite;

    AdoptedWriter(
            ShardedEntity<?> entity,
            FamilyRows rows,
            AdoptedTable adopted,
            Infrastructure infrastructure,
            Function<List<Object>, Runnable> beginWrite) {
        this.entity = entity;
        this.rows = rows;
        this.adopted = adopted;
        this.adoption = requireNonNull(rows.tables().stored().adoption());
        this.table = adopted.table();
        this.transactions = infrastructure.transactions();
        this.gate = infrastructure.catalog().gate(entity.name());
        this.beginWrite = beginWrite;
    }

    /** Leaves in each write the row as it is stored. A row is deleted only if it passes {@code condition}. */
    void write(List<RowWrite> writes, Sql condition) {
        gate.admitWrite();
        if (writes.isEmpty()) {
            return;
        }
        TableDescription description = adopted.description();
        JoinedTransaction joined = transactions.forWriting();
        var attempt = new Attempt(description, condition, joined != null);
        if (joined != null) {
            transactions
                    .writeCheck()
                    .before(joined, entity.name(), writes.stream().map(write -> write.key));
            try {
                GuardedWrite.run(joined, table.database(), true, transaction -> attempt.run(writes, transaction));
            } finally {
                joined.afterEnd(beginWrite.apply(attempt.keys()));
            }
        } else {
            try {
                table.database().work().atomically(transaction -> {
                    attempt.run(writes, transaction);
                    return true;
                });
            } finally {
                beginWrite.apply(attempt.keys()).run();
            }
        }
        attempt.stored.forEach((write, row) -> {
            System.arraycopy(row, 0, write.row, 0, write.row.length);
            write.done = true;
        });
    }

    private final class Attempt {

        final Map<RowWrite, @Nullable Object[]> stored = new HashMap<>();
        private final TableDescription description;
        private final Sql condition;
        private final boolean mayLockGaps;

        Attempt(TableDescription description, Sql condition, boolean mayLockGaps) {
            this.mayLockGaps = mayLockGaps;
            this.description = description;
            this.condition = condition;
        }

        List<Object> keys() {
            return stored.values().stream().map(rows::keyOf).distinct().toList();
        }

        void run(List<RowWrite> writes, SqlRunner transaction) {
            stored.clear();
            for (RowWrite write : writes) {
                @Nullable Object[] old = seemsNew(write, transaction) ? null : lock(write.key, transaction);
                if (write.expectedVersion != null
                        && (old == null
                                || !write.expectedVersion.equals(
                                        old[requireNonNull(entity.version()).position()]))) {
                    throw ContentStatements.stale(entity, write);
                }
                if (write.kind != RowWrite.Kind.DELETE) {
                    stored.put(write, old == null ? insert(write, transaction) : update(write, old, transaction));
                } else if (old != null) {
                    transaction.execute(rows.sql().delete(table, List.of(rows.keyOf(old))));
                    stored.put(write, old);
                }
            }
        }

        // Under REPEATABLE READ a lock on an absent row takes its gap, in which two writers of new keys would deadlock.
        private boolean seemsNew(RowWrite write, SqlRunner transaction) {
            return write.kind == RowWrite.Kind.INSERT
                    || (write.kind == RowWrite.Kind.UPSERT && mayLockGaps && read(write.key, "", transaction) == null);
        }

        private @Nullable Object @Nullable [] lock(Object key, SqlRunner transaction) {
            return read(key, " FOR UPDATE", transaction);
        }

        private @Nullable Object @Nullable [] read(Object key, String locking, SqlRunner transaction) {
            List<@Nullable Object[]> found = AdoptedSql.forValues(
                    List.of(key),
                    one -> transaction.query(
                            rows.sql()
                                    .whereKeyIn(rows.sql().selectFrom(table), one)
                                    .append(" AND ")
                                    .append(condition)
                                    .append(locking),
                            rows.sql().reader()));
            return found.isEmpty() ? null : found.get(0);
        }

        private @Nullable Object[] insert(RowWrite write, SqlRunner transaction) {
            if (write.keyIsNew && !is(entity.id(), TableDescription.Column::isAutoIncrement)) {
                throw new DataIntegrityViolationException(entity.id().label() + " is null, and " + table.name()
                        + " has no AUTO_INCREMENT. Assign the id as the table's other writers do.");
            }
            var names = new StringJoiner(",");
            var values = new Sql();
            for (Attribute attribute : entity.model().attributes()) {
                Object value = write.row[attribute.position()];
                boolean leftToServer = attribute.equals(entity.id())
                        ? write.keyIsNew
                        : is(
                                attribute,
                                column -> column.isGenerated() || (value == null && column.hasDefaultForNull()));
                if (!leftToServer) {
                    names.add(Sql.quote(attribute.column().name()));
                    values.separate(",").append(AdoptedSql.write(adoption, attribute.column(), value));
                }
            }
            try {
                transaction.execute(Sql.of("INSERT INTO " + table.quoted() + " (" + names + ") VALUES (")
                        .append(values)
                        .append(")"));
            } catch (NonTransientDataAccessException e) {
                // Another writer may have inserted this key since it was looked for, or since the caller's snapshot.
                @Nullable Object[] rival = write.kind == RowWrite.Kind.UPSERT ? lock(write.key, transaction) : null;
                if (rival == null) {
                    throw e;
                }
                return update(write, rival, transaction);
            }
            return readBack(
                    write.keyIsNew
                            ? transaction
                                    .query(Sql.of("SELECT LAST_INSERT_ID()"), row -> row.getLong(1))
                                    .get(0)
                            : write.key,
                    transaction);
        }

        // Only what differs, so that a column keeps what its field cannot hold, such as a primitive's null.
        private @Nullable Object[] update(RowWrite write, @Nullable Object[] old, SqlRunner transaction) {
            var assignments = new Sql();
            for (Attribute attribute : entity.model().attributes()) {
                Object value = write.row[attribute.position()];
                boolean leftToServer = attribute.equals(entity.id())
                        || is(
                                attribute,
                                column -> column.isGenerated()
                                        || column.isSetOnUpdate()
                                        || (value == null && !column.nullable() && column.hasDefaultForNull()));
                if (!leftToServer && !isSame(attribute, old[attribute.position()], value)) {
                    assignments
                            .separate(",")
                            .append(Sql.quote(attribute.column().name()) + "=")
                            .append(AdoptedSql.write(adoption, attribute.column(), value));
                }
            }
            if (assignments.isEmpty()) {
                return old;
            }
            Object key = rows.keyOf(old);
            transaction.execute(rows.sql()
                    .whereKeyIn(Sql.of("UPDATE " + table.quoted() + " SET ").append(assignments), List.of(key)));
            return readBack(key, transaction);
        }

        private @Nullable Object[] readBack(Object key, SqlRunner transaction) {
            @Nullable Object[] row = lock(key, transaction);
            if (row == null) {
                throw new DataIntegrityViolationException(
                        table.name()
                                + " has stored a row under another key than it was given, so the write is undone. Give a key that its column and triggers leave alone.");
            }
            return row;
        }

        private boolean is(Attribute attribute, Predicate<TableDescription.Column> test) {
            return description.column(attribute.column().name()).filter(test).isPresent();
        }
    }

    private static boolean isSame(Attribute attribute, @Nullable Object old, @Nullable Object value) {
        try {
            return Objects.deepEquals(attribute.toStored(attribute.toJava(old)), value);
        } catch (DataAccessException unreadable) {
            return false;
        }
    }
}
