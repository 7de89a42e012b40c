package io.tieredstore.ops.move;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.model.Adoption;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.Storage;
import io.tieredstore.model.TableFamily;
import io.tieredstore.sql.AdoptedSql;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Databases;
import io.tieredstore.sql.FamilySql;
import io.tieredstore.sql.OwnTransaction;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.SqlRunner;
import io.tieredstore.sql.Table;
import io.tieredstore.support.Lazily;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.DataIntegrityViolationException;

/**
 * Makes one or more copies hold together what a table holds. One thread does all the writing, and always from a newer
 * read than the one before, so nothing old overwrites anything new.
 */
final class TableCopy {

    private record Checksum(long rows, long bits) {
        Checksum plus(Checksum other) {
            return new Checksum(rows + other.rows, bits ^ other.bits);
        }
    }

    private record Range(
            @Nullable List<Object> after, @Nullable List<Object> upTo) {}

    private static final int ROWS_PER_RANGE = 1000;
    private static final int KEYS_AT_ONCE = 100;
    private static final long BYTES_AT_ONCE = 8 << 20;

    private final Databases databases;
    private final Table source;
    private final Collection<Table> copies;
    private final Function<Object, Table> copyOf;
    private final FamilyRows rows;
    private final FamilySql sql;
    private final FamilySql keys;
    private final Consumer<List<@Nullable Object[]>> beforeWriting;
    private final String checksumOfSource;
    private final String checksumOfCopy;
    private long largestRow = 1;

    /** {@code copyOf} takes the first value of a key. */
    TableCopy(
            Catalog catalog,
            TableFamily family,
            Table source,
            Collection<Table> copies,
            Function<Object, Table> copyOf,
            Consumer<List<@Nullable Object[]>> beforeWriting) {
        this.beforeWriting = beforeWriting;
        this.databases = catalog.databases();
        this.source = source;
        this.copies = copies;
        this.copyOf = copyOf;
        this.rows = new FamilyRows(catalog, family.name(), family.columns());
        this.sql = rows.sql();
        this.keys = new FamilySql(family.primaryKey(), family.keyColumns());
        Adoption adoption = rows.tables().isInPlace() ? rows.tables().stored().adoption() : null;
        this.checksumOfCopy = checksumOf(family, column -> Sql.quote(column.name()));
        this.checksumOfSource =
                adoption == null ? checksumOfCopy : checksumOf(family, column -> AdoptedSql.read(adoption, column));
    }

    // Worked out by the servers, so that it shares no mistake with the copying.
    private static String checksumOf(TableFamily family, Function<ColumnDefinition, String> value) {
        return family.columns().stream()
                .map(column -> "IFNULL(CRC32(" + comparable(value.apply(column), column.storage()) + "), 'n')")
                .collect(joining(
                        ",",
                        "SELECT COUNT(*), BIT_XOR(CAST(CONV(LEFT(SHA2(CONCAT_WS(',', ",
                        "), 256), 15), 16, 10) AS UNSIGNED)) FROM "));
    }

    // A value's bytes depend on its column's scale or character set.
    private static String comparable(String value, Storage storage) {
        return switch (storage) {
            case DECIMAL -> "TRIM(TRAILING '0' FROM CONCAT(" + value + ", IF(LOCATE('.', " + value + "), '', '.')))";
            case DATETIME, TIME -> "CAST(" + value + " AS " + storage + "(6))";
            case TEXT -> "CONVERT(" + value + " USING utf8mb4)";
            default -> value;
        };
    }

    /** Compares range after range by checksum, and copies those that differ. After each it tells how many rows it had. */
    void pass(LongConsumer afterRange) {
        List<Object> after = null;
        do {
            Range range;
            Checksum expected;
            try (OwnTransaction snapshot = source.database().transactions().beginRepeatableRead()) {
                Sql last = keys.page(source, after, 1).append(" OFFSET " + (ROWS_PER_RANGE - 1));
                range = new Range(
                        after,
                        snapshot.queryOne(last, keys.reader()).map(List::of).orElse(null));
                expected = checksum(snapshot, source, range);
                if (!expected.equals(ofCopies(range))) {
                    copy(snapshot, range);
                    if (!expected.equals(ofCopies(range))) {
                        throw new DataIntegrityViolationException(
                                "The copy of " + source.name()
                                        + " has another checksum than the table, which stays in service. Its values may not fit the new columns.");
                    }
                }
            }
            afterRange.accept(expected.rows());
            after = range.upTo();
        } while (after != null);
    }

    private Checksum ofCopies(Range range) {
        return copies.stream()
                .map(copy -> checksum(copy.database().work(), copy, range))
                .reduce(Checksum::plus)
                .orElseThrow();
    }

    private Checksum checksum(SqlRunner runner, Table table, Range range) {
        return runner.query(
                        sql.whereKeyBetween(
                                Sql.of((table.equals(source) ? checksumOfSource : checksumOfCopy) + table.quoted()),
                                range.after(),
                                range.upTo()),
                        row -> new Checksum(row.getLong(1), row.getLong(2)))
                .get(0);
    }

    private void copy(SqlRunner snapshot, Range range) {
        copies.forEach(copy -> copy.database()
                .work()
                .execute(sql.whereKeyBetween(Sql.of("DELETE FROM " + copy.quoted()), range.after(), range.upTo())));
        Lazily.<@Nullable Object[]>pages(
                        ROWS_PER_RANGE,
                        Sql::sizeOf,
                        (last, limit) -> snapshot.query(
                                sql.page(
                                        source,
                                        last == null ? range.after() : rows.keyParts(last),
                                        range.upTo(),
                                        limit),
                                sql.reader()))
                .forEach(page -> write(List.of(), page));
    }

    /** Copies these rows again. Returns the keys that there was no time for, or that a transaction may still be committing. */
    List<Object> refresh(List<Object> changed, SqlRunner via, BooleanSupplier inTime) {
        var left = new ArrayList<Object>();
        for (int from = 0, to; from < changed.size(); from = to) {
            to = (int) Math.min(changed.size(), from + Math.max(1, Math.min(KEYS_AT_ONCE, BYTES_AT_ONCE / largestRow)));
            List<Object> chunk = changed.subList(from, to);
            if (!inTime.getAsBoolean() || !refreshUnlessLocked(chunk, via)) {
                left.addAll(chunk);
            }
        }
        return left;
    }

    // A change is in the binlog before a plain read shows it.
    private boolean refreshUnlessLocked(List<Object> keys, SqlRunner via) {
        try {
            write(
                    keys,
                    via.query(sql.select(Map.of(source, keys), source.database().shareLockOrFail()), sql.reader()));
            return true;
        } catch (CannotAcquireLockException e) {
            return false;
        }
    }

    private void write(List<Object> stale, List<@Nullable Object[]> fresh) {
        fresh.forEach(row -> largestRow = Math.max(largestRow, Sql.sizeOf(row)));
        beforeWriting.accept(fresh);
        var statements = new HashMap<Database, List<Sql>>();
        stale.stream()
                .collect(groupingBy(key -> copyOf.apply(key instanceof List<?> parts ? parts.get(0) : key)))
                .forEach((copy, inCopy) -> statements
                        .computeIfAbsent(copy.database(), d -> new ArrayList<>())
                        .add(sql.delete(copy, inCopy)));
        fresh.stream()
                .collect(groupingBy(row -> copyOf.apply(rows.keyParts(row).get(0))))
                .forEach((copy, inCopy) -> statements
                        .computeIfAbsent(copy.database(), d -> new ArrayList<>())
                        .addAll(sql.insert(copy, inCopy)));
        databases.commit(statements);
    }
}
