package io.tieredstore.catalog;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.tieredstore.annotation.CacheTier;
import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.model.Adoption;
import io.tieredstore.model.CachePolicy;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.TableFamily;
import io.tieredstore.support.TieredConfigurationException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the catalog knows of a family: the sum of what all releases have declared, and of the operations on it.
 *
 * @param family its shard count is that of new periods
 * @param databases all that have its tables, or are about to
 * @param spread shard {@code i} of a new period goes to {@code spread[i % size]}
 * @param caches every shared tier that a release has used for it, with {@code NONE} for local caches alone
 * @param outdated what operations have changed, which code and properties may go on declaring
 * @param apart whether it is an index with databases of its own, which does not move with its entity
 * @param adoption stays after the table has been sharded, for readers of the binlog who have not come so far
 */
public record FamilyRecord(
        TableFamily family,
        List<String> databases,
        List<String> spread,
        List<CacheTier> caches,
        @Nullable Derivation derivation,
        List<String> outdated,
        boolean apart,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Adoption adoption) {

    private static final String SPREAD = "databases";

    static FamilyRecord declared(
            TableFamily family, List<String> spread, CachePolicy cache, @Nullable Derivation derivation) {
        return new FamilyRecord(
                family,
                plus(spread, List.of()),
                spread,
                cache.isOff() ? List.of() : List.of(cache.tier()),
                derivation,
                List.of(),
                false,
                null);
    }

    public String name() {
        return family.name();
    }

    /** Adds what this release declares, and refuses what would lose or misplace rows. */
    FamilyRecord merge(FamilyRecord declared, boolean placementIsExplicit) {
        TableFamily wanted = declared.family();
        String name = family.name();
        if (wanted.period() != family.period() || !wanted.primaryKey().equals(family.primaryKey())) {
            throw changedRouting(
                    wanted,
                    "To change them, declare the entity under a new name and copy the rows with scan() and saveAll().");
        }
        if (!allowsShards(wanted.shards())) {
            throw changedRouting(
                    wanted,
                    "To change the count, have the running application "
                            + (family.period() == ShardPeriod.NONE ? "start a Split job" : "call reshard()")
                            + " on TieredOperations first.");
        }
        if (!Objects.equals(derivation, declared.derivation())) {
            throw new TieredConfigurationException(
                    "The tables named '" + name + "' belong to another entity or index.", "Choose another name.");
        }
        if (placementIsExplicit && !declared.spread().equals(spread) && !outdated.contains(SPREAD)) {
            throw new TieredConfigurationException(
                    "'" + name + "' is stored on " + spread + ", but the properties say " + declared.spread() + ".",
                    "Restore the stored list, in that order, under tiered.entities, or leave it out."
                            + " A Move job takes tables to another database.");
        }
        List<ColumnDefinition> retyped = retyped(wanted);
        if (!retyped.isEmpty()) {
            throw new TieredConfigurationException(
                    describeRetyped(retyped.get(0)),
                    "Restore the field's type, and add a field of the new type under another name.");
        }
        return new FamilyRecord(
                family.withColumnsOf(wanted),
                databases,
                spread,
                plus(caches, declared.caches()),
                derivation,
                outdated,
                apart,
                adoption);
    }

    /** The declared columns whose type is not the stored one, and never was. */
    public List<ColumnDefinition> retyped(TableFamily declared) {
        return declared.columns().stream()
                .filter(column -> family.column(column.name())
                        .filter(stored ->
                                !stored.sqlType().equals(column.sqlType()) && !outdated.contains(typeOf(column)))
                        .isPresent())
                .toList();
    }

    public String describeRetyped(ColumnDefinition declared) {
        return name() + "." + declared.name() + " is stored as "
                + family.column(declared.name()).orElseThrow().sqlType() + ", but its field now needs "
                + declared.sqlType() + ".";
    }

    /** Whether code may declare this count. */
    public boolean allowsShards(int shards) {
        return shards == family.shards() || outdated.contains("shards=" + shards);
    }

    public boolean wasResharded() {
        return outdated.stream().anyMatch(entry -> entry.startsWith("shards="));
    }

    private TieredConfigurationException changedRouting(TableFamily wanted, String way) {
        return new TieredConfigurationException(
                "'" + name() + "' is stored with " + routing(family) + ", but the code says " + routing(wanted) + ".",
                "Restore the stored values. " + way);
    }

    private static String routing(TableFamily family) {
        return "shards = " + family.shards() + ", period = " + family.period() + " and key " + family.primaryKey();
    }

    public FamilyRecord withShards(int shards) {
        return new FamilyRecord(
                family.withShards(shards),
                databases,
                spread,
                caches,
                derivation,
                plus(outdated, List.of("shards=" + family.shards())),
                apart,
                adoption);
    }

    public FamilyRecord withSpread(List<String> others) {
        return new FamilyRecord(
                family,
                plus(databases, others),
                others,
                caches,
                derivation,
                plus(outdated, List.of(SPREAD)),
                apart,
                adoption);
    }

    /** While a table is its owner's, the record only follows what the latest release has found there. */
    FamilyRecord adopting(Adoption table, @Nullable FamilyRecord earlier) {
        return earlier == null
                ? new FamilyRecord(family, databases, spread, caches, null, outdated, false, table)
                : new FamilyRecord(
                        family,
                        earlier.databases,
                        earlier.spread,
                        plus(earlier.caches, caches),
                        null,
                        earlier.outdated,
                        false,
                        table);
    }

    private FamilyRecord withColumns(List<ColumnDefinition> columns) {
        return new FamilyRecord(
                family.withColumns(columns), databases, spread, caches, derivation, outdated, apart, adoption);
    }

    FamilyRecord keptApart() {
        return new FamilyRecord(family, databases, spread, caches, derivation, outdated, true, adoption);
    }

    /** Those of the spread stay. */
    public FamilyRecord withDatabases(Collection<String> others) {
        return new FamilyRecord(family, plus(spread, others), spread, caches, derivation, outdated, apart, adoption);
    }

    /** Adds the column, or changes its type. */
    public FamilyRecord withColumn(ColumnDefinition column) {
        return new FamilyRecord(
                family.withColumn(column),
                databases,
                spread,
                caches,
                derivation,
                plus(
                        outdated,
                        family.column(column.name()).stream()
                                .map(FamilyRecord::typeOf)
                                .toList()),
                apart,
                adoption);
    }

    public FamilyRecord withColumnsOf(TableFamily other) {
        return withColumns(family.withColumnsOf(other).columns());
    }

    public FamilyRecord withoutColumn(String column) {
        List<ColumnDefinition> others = family.columns().stream()
                .filter(other -> !other.name().equalsIgnoreCase(column))
                .toList();
        return withColumns(others);
    }

    private static String typeOf(ColumnDefinition column) {
        return column.name() + " " + column.sqlType();
    }

    private static <T> List<T> plus(Collection<T> some, Collection<T> more) {
        return Stream.concat(some.stream(), more.stream()).distinct().toList();
    }
}
