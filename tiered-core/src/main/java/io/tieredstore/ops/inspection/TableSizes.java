package io.tieredstore.ops.inspection;

import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.catalog.TableFacts;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.Table;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Finds tables that are nearly full or far fuller than their siblings, by InnoDB's estimates. */
final class TableSizes {

    private static final double NEARLY = 0.8;
    // Estimates can be off by half, and a skew among small tables harms nobody.
    private static final int SKEW_FACTOR = 3;
    private static final int SKEW_FROM_FRACTION = 300;

    private final long maxRows;
    private final Map<Table, Long> rows = new ConcurrentHashMap<>();

    TableSizes(long maxRows) {
        this.maxRows = maxRows;
    }

    void read(Database database, List<Family> families) {
        rows.putAll(TableFacts.rows(families.stream()
                .flatMap(family -> family.recentPeriods().stream())
                .flatMap(List::stream)
                .filter(table -> table.database().equals(database))
                .toList()));
    }

    void check(Family family, Findings findings) {
        List<List<Table>> periods = family.recentPeriods().stream()
                .map(tables -> tables.stream()
                        .filter(rows::containsKey)
                        .sorted(Comparator.comparingLong(this::rowsOf).reversed())
                        .toList())
                .filter(tables -> !tables.isEmpty())
                .toList();
        checkSize(family, periods, findings);
        periods.stream().filter(this::isSkewed).findFirst().ifPresent(tables -> reportSkew(family, tables, findings));
    }

    private void checkSize(Family family, List<List<Table>> periods, Findings findings) {
        List<Table> large = periods.stream()
                .flatMap(List::stream)
                .filter(table -> rowsOf(table) >= NEARLY * maxRows)
                .toList();
        if (large.isEmpty()) {
            return;
        }
        long most = large.stream().mapToLong(this::rowsOf).max().orElseThrow();
        findings.warning(
                "table-size",
                family.name(),
                Findings.some(large.stream().map(Table::name).toList()) + ": up to about " + Findings.number(most)
                        + " rows, " + (most < maxRows ? "near" : "over") + " the limit of " + Findings.number(maxRows)
                        + ".",
                family.unit() == ShardPeriod.NONE
                        ? "Split it into more shards. The capacity planner gives the number."
                        : "Reshard it, which gives its future periods more shards. The capacity planner gives the number.");
    }

    private boolean isSkewed(List<Table> largestFirst) {
        long most = rowsOf(largestFirst.get(0));
        return most > maxRows / SKEW_FROM_FRACTION && most > SKEW_FACTOR * median(largestFirst);
    }

    private long median(List<Table> largestFirst) {
        return rowsOf(largestFirst.get(largestFirst.size() / 2));
    }

    private void reportSkew(Family family, List<Table> largestFirst, Findings findings) {
        Table largest = largestFirst.get(0);
        String key = Sql.quote(family.stored().family().primaryKey().get(0));
        findings.warning(
                "skew",
                family.name(),
                largest.name() + " has about " + Findings.number(rowsOf(largest)) + " rows, and a typical shard "
                        + Findings.number(median(largestFirst)) + ".",
                family.stored().family().primaryKey().size() == 1
                        ? "Hashing spreads ids evenly, so look for rows that plain SQL has put in the wrong table."
                        : "More shards will not part the rows of one " + key + ". Find it, on a replica: SELECT " + key
                                + ", COUNT(*) FROM " + largest.quoted() + " GROUP BY 1 ORDER BY 2 DESC LIMIT 5");
    }

    private long rowsOf(Table table) {
        return rows.getOrDefault(table, 0L);
    }
}
