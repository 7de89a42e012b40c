package io.tieredstore.ops.inspection;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.Derivation;
import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.index.IndexRow;
import io.tieredstore.index.IndexStatus;
import io.tieredstore.index.Reconciler;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.IndexModel;
import io.tieredstore.model.Keys;
import io.tieredstore.model.TableFamily;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.JdbcValues;
import io.tieredstore.sql.Pool;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.Table;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares a sample of one index with its content, and looks for rows that share a {@code @Unique} value. */
final class IndexCheck {

    private static final int TABLES = 8;
    private static final int ROWS_EACH_WAY = 100;
    private static final int CLAIMS_EACH_WAY = 30_000;
    private static final int MAX_DUPLICATES = 20;
    // An index on another server follows its content's commit, and the Databus follows plain SQL.
    private static final Duration SETTLE = Duration.ofSeconds(1);

    private final Catalog catalog;
    private final Family index;
    private final Family content;
    private final Derivation derivation;
    private final TableFamily shape;
    private final FamilyRows indexRows;
    private final FamilyRows contentRows;

    IndexCheck(Catalog catalog, Family index, Family content) {
        this.catalog = catalog;
        this.index = index;
        this.content = content;
        this.derivation = requireNonNull(index.stored().derivation());
        this.shape = index.stored().family();
        this.indexRows = new FamilyRows(catalog, index.name(), shape.columns());
        this.contentRows = new FamilyRows(catalog, content.name(), shape.columns());
    }

    void run(Findings findings) {
        if (!new IndexStatus(catalog, shape).isBuilt()) {
            findings.warning(
                    "index-building",
                    index.name(),
                    "It is still being built, so its queries are refused.",
                    "Wait. If it stays so, the log of the instance that builds it has the cause.");
            return;
        }
        compare(findings);
        if (derivation.unique()) {
            findDuplicates(findings);
        }
    }

    private void compare(Findings findings) {
        var suspects = new HashMap<Object, Set<Object>>();
        // Content shows what the index lacks, and the index what is left over, which is harmless in a claim.
        Stream.concat(
                        sample(content, contentRows, IndexModel.ID),
                        derivation.unique() ? Stream.empty() : sample(index, indexRows, IndexModel.OWNER))
                .forEach(row -> suspects.computeIfAbsent(row.id(), id -> new HashSet<>())
                        .add(row.owner()));
        int sampled = suspects.size();
        var reconciler = new Reconciler(catalog, shape, derivation);
        for (int look = 0; look < 2 && !suspects.isEmpty(); look++) {
            Waits.pause(SETTLE.multipliedBy(look));
            suspects.keySet().retainAll(reconciler.disagreeing(suspects));
        }
        if (!suspects.isEmpty()) {
            findings.critical(
                    "index-mismatch",
                    index.name(),
                    Findings.number(suspects.size()) + " of " + Findings.number(sampled) + " sampled rows of '"
                            + content.name() + "' differ from the index, so queries can miss rows. Ids: "
                            + Findings.some(suspects.keySet()) + ".",
                    "Rebuild the index, which is done online. Then look for writes that left no trace in the binlog.");
        }
    }

    private Stream<IndexRow> sample(Family family, FamilyRows rows, int keyPosition) {
        return chooseTables(family).stream()
                .flatMap(table ->
                        KeySamples.around(
                                        table,
                                        shape.columns().get(keyPosition),
                                        rows.sql().selectFrom(table),
                                        ROWS_EACH_WAY)
                                .stream()
                                .flatMap(sql -> table
                                        .database()
                                        .work()
                                        .query(sql, rows.sql().reader())
                                        .stream()))
                .map(IndexRow::of)
                .filter(Objects::nonNull);
    }

    /** Half from the latest periods, where most changes are, and half from anywhere. */
    private static Set<Table> chooseTables(Family family) {
        var chosen = new HashSet<Table>();
        List<Table> recent =
                family.recentPeriods().stream().flatMap(List::stream).toList();
        for (List<Table> tables : List.of(recent, family.tables())) {
            var others = new ArrayList<>(tables);
            others.removeAll(chosen);
            Collections.shuffle(others);
            others.stream().limit(TABLES / 2).forEach(chosen::add);
        }
        return chosen;
    }

    private void findDuplicates(Findings findings) {
        ColumnDefinition value = shape.columns().get(IndexModel.OWNER);
        var ids = new ArrayList<List<Object>>();
        for (Table table : chooseTables(index)) {
            // A claim counts only if its row holds the value.
            List<IndexRow> claims = contestedClaims(table, value);
            contentRows
                    .find(claims.stream().map(IndexRow::id).distinct().toList(), Database::work, "")
                    .values()
                    .stream()
                    .map(IndexRow::of)
                    .filter(claims::contains)
                    .collect(groupingBy(IndexRow::owner))
                    .values()
                    .stream()
                    .filter(holders -> holders.size() > 1)
                    .forEach(holders -> ids.add(holders.stream()
                            .map(IndexRow::id)
                            .sorted(Keys::compare)
                            .limit(5)
                            .toList()));
        }
        if (!ids.isEmpty()) {
            findings.critical(
                    "unique-duplicates",
                    content.name() + "." + value.name(),
                    "It is @Unique, but rows share a value. Their ids: " + Findings.some(ids) + ".",
                    "Change or delete all but one row of each group. They are older than @Unique, or came by plain SQL.");
        }
    }

    private List<IndexRow> contestedClaims(Table table, ColumnDefinition value) {
        String column = Sql.quote(value.name());
        Pool pool = table.database().work();
        List<@Nullable Object> contested =
                KeySamples.around(table, value, Sql.of("SELECT " + column + " FROM " + table.quoted()), CLAIMS_EACH_WAY)
                        .stream()
                        .flatMap(window -> pool
                                .query(
                                        Sql.of("SELECT " + column + " FROM (")
                                                .append(window)
                                                .append(") claims GROUP BY 1 HAVING COUNT(*) > 1 ORDER BY RAND() LIMIT "
                                                        + MAX_DUPLICATES),
                                        JdbcValues.rowsOf(List.of(value)))
                                .stream())
                        .map(row -> row[0])
                        .toList();
        if (contested.isEmpty()) {
            return List.of();
        }
        Sql claims = indexRows
                .sql()
                .selectFrom(table)
                .append(" WHERE " + column + " IN ")
                .tuple(contested);
        return pool.query(claims.append(" LIMIT 1000"), indexRows.sql().reader()).stream()
                .map(IndexRow::of)
                .filter(Objects::nonNull)
                .toList();
    }
}
