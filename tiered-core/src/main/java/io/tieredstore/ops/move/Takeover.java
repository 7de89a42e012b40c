package io.tieredstore.ops.move;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.catalog.ScratchNames;
import io.tieredstore.catalog.TableDescription;
import io.tieredstore.catalog.TableFacts;
import io.tieredstore.index.IndexRow;
import io.tieredstore.index.IndexTables;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.IndexModel;
import io.tieredstore.model.Keys;
import io.tieredstore.model.Storage;
import io.tieredstore.model.TableFamily;
import io.tieredstore.ops.job.Targets;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.SqlRunner;
import io.tieredstore.sql.Table;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What replacing an adopted table needs besides the copy: that nothing is lost with it, and indexes in place of its keys. */
final class Takeover {

    /** Other machines' clocks may be behind, and their ids with them. */
    private static final Duration CLOCK_MARGIN = Duration.ofDays(1);

    private final Catalog catalog;
    private final FamilyTables tables;
    private final Table table;
    private final List<IndexModel> indexes;

    Takeover(Catalog catalog, FamilyTables tables, Table table, List<IndexModel> indexes) {
        this.catalog = catalog;
        this.tables = tables;
        this.table = table;
        this.indexes = indexes;
    }

    /** The table's name afterwards. It is never purged. */
    static String retiredName(String entity) {
        return ScratchNames.MOVED + entity;
    }

    /** Refuses a table that the shards could not stand in for. */
    void check() {
        TableDescription description = describe();
        TableDescription.Column key = description
                .column(key().name())
                .filter(column -> description.primaryKey().equals(List.of(column.name())))
                .orElseThrow(() -> Targets.refusal(
                        "The primary key of " + table.name() + " is " + key().name() + " no more.", "Restore it."));
        if (!key.isExact()) {
            throw Targets.refusal(
                    "The key of " + table.name() + " is " + key.type() + " " + key.collation()
                            + ", which takes several spellings for one, and shards go by the exact text.",
                    "Once all callers spell keys as they are stored, make it a VARCHAR with the collation utf8mb4_0900_bin (on MariaDB, utf8mb4_nopad_bin).");
        }
        for (TableDescription.Key other : description.keys()) {
            if (other.unique()
                    && !other.isPrimary()
                    && indexes.stream()
                            .noneMatch(index -> index.unique()
                                    && other.isOnly(index.owner().column().name()))) {
                throw Targets.refusal(
                        "The unique key " + other.name() + " of " + table.name() + " would hold no more in shards.",
                        other.columns().size() == 1
                                ? "Put @Unique on its field, or drop the key."
                                : "Drop it, or replace it by one column that is @Unique.");
            }
        }
        if (TableFacts.exists(new Table(table.database(), retiredName(tables.name())))) {
            throw Targets.refusal(retiredName(tables.name()) + " exists already.", "Rename or drop that table.");
        }
        checkIds(table.database().work());
    }

    /** What the table does for the application, and the shards will not. */
    List<String> differences() {
        var differences = new ArrayList<String>();
        for (TableDescription.Column column : describe().columns().values()) {
            String name = column.name();
            if (name.equalsIgnoreCase(key().name())) {
                if (key().storage() == Storage.INTEGER) {
                    differences.add("New rows get ids of 64 bits, so every column that holds " + table.name() + "."
                            + name + " must be a BIGINT, and JavaScript needs them as strings");
                }
            } else if (column.isGenerated()
                    || column.isSetOnUpdate()
                    || column.isAutoIncrement()
                    || column.hasDefaultForNull()) {
                differences.add("MySQL no longer fills in " + name + ", so the code must");
            }
            if (!column.isExact()
                    && indexes.stream()
                            .flatMap(index -> index.attributes().stream())
                            .anyMatch(field -> field.column().name().equalsIgnoreCase(name))) {
                differences.add(
                        "Queries and @Unique compare " + name + " exactly, and no longer by " + column.collation());
            }
        }
        differences.add(
                "MySQL no longer enforces NOT NULL, UNSIGNED, lengths or the values of an ENUM, and the shards get none of the other keys");
        return differences;
    }

    /**
     * Writes the index rows of content rows that are being copied. The Databus does so too, but may be behind at the
     * switch, when a missing claim would let a value be taken twice. Rows that are left over are its to remove.
     */
    void index(List<ColumnDefinition> columns, List<@Nullable Object[]> rows) {
        List<String> names = columns.stream()
                .map(column -> column.name().toLowerCase(Locale.ROOT))
                .toList();
        for (IndexModel index : indexes) {
            TableFamily family = catalog.tables(index.name()).stored().family();
            int[] positions = family.columns().stream()
                    .mapToInt(column -> names.indexOf(column.name().toLowerCase(Locale.ROOT)))
                    .toArray();
            if (positions[IndexModel.OWNER] >= 0) {
                rows.forEach(row -> checkOwner(index, row[positions[IndexModel.OWNER]], row[positions[IndexModel.ID]]));
            }
            new IndexTables(catalog, family)
                    .change(
                            List.of(),
                            rows.stream()
                                    .map(row -> IndexRow.of(Arrays.stream(positions)
                                            .mapToObj(position -> position < 0 ? null : row[position])
                                            .toArray()))
                                    .filter(Objects::nonNull)
                                    .toList());
        }
    }

    // The index would leave that row out, so no query would find it and no save could keep it.
    private void checkOwner(IndexModel index, @Nullable Object owner, @Nullable Object key) {
        if (owner != null && !Keys.isStorable(owner)) {
            throw Targets.refusal(
                    "The row " + Targets.shown(String.valueOf(key)) + " of " + table.name() + " has more than "
                            + Keys.MAX_LENGTH + " characters in "
                            + index.owner().column().name() + ", which an owner or unique value in shards cannot.",
                    "Shorten such values, then start again.");
        }
    }

    /** Call under the fence, when no id can be added any more. */
    void beforeSwitch(SqlRunner fence) {
        checkIds(fence).ifPresent(highest -> catalog.registry().noteHighestOldId(tables.name(), highest));
    }

    /** Returns the highest, if they are numbers. */
    private Optional<Long> checkIds(SqlRunner runner) {
        if (key().storage() != Storage.INTEGER) {
            return Optional.empty();
        }
        BigDecimal highest = runner.query(
                        Sql.of("SELECT IFNULL(MAX(" + Sql.quote(key().name()) + "), 0) FROM " + table.quoted()),
                        row -> row.getBigDecimal(1))
                .get(0);
        long lowestNew = catalog.layout().firstIdAt(Instant.now().minus(CLOCK_MARGIN));
        if (highest.compareTo(BigDecimal.valueOf(lowestNew)) >= 0) {
            throw Targets.refusal(
                    table.name() + " has the id " + highest + ", which a new row could be given too.",
                    "Renumber the rows from " + lowestNew + " up.");
        }
        return Optional.of(highest.longValue());
    }

    private ColumnDefinition key() {
        return tables.stored().family().keyColumns().get(0);
    }

    private TableDescription describe() {
        return TableDescription.of(table)
                .orElseThrow(() -> Targets.refusal(Replacement.describe(table) + " is missing.", "Restore it first."));
    }
}
