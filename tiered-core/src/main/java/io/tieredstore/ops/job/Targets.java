package io.tieredstore.ops.job;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.catalog.Placement;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.model.TableFamily;
import io.tieredstore.sql.Database;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/** Turns the names in a request into what they name, or refuses them. */
public final class Targets {

    private static final int MAX_SHOWN = 80;

    private Targets() {}

    /** A family whose tables are the library's own. */
    public static FamilyTables family(Catalog catalog, String name) {
        FamilyTables tables = anyFamily(catalog, name);
        checkNotInPlace(catalog, name);
        return tables;
    }

    public static void checkNotInPlace(Catalog catalog, String name) {
        if (name != null
                && catalog.refresh().families().containsKey(name)
                && catalog.tables(name).isInPlace()) {
            throw refusal(
                    "'" + name + "' is in an adopted table, which is not the library's to change or back up.",
                    "Use the tools that you have for that table, or move it into shards with a Shard job first.");
        }
    }

    public static FamilyTables anyFamily(Catalog catalog, String name) {
        Set<String> names = new TreeSet<>(catalog.refresh().families().keySet());
        if (name == null || !names.contains(name)) {
            throw refusal("No entity with tables is named " + shown(name) + ".", "Use one of " + names + ".");
        }
        return catalog.tables(name);
    }

    public static Database database(Catalog catalog, String name) {
        List<String> names = catalog.databases().names();
        if (name == null || !names.contains(name)) {
            throw refusal(
                    "No database is named " + shown(name) + ".",
                    "Use one of " + names + ", or add it under tiered.databases on every instance.");
        }
        return catalog.databases().get(name, "A job");
    }

    public static Placement period(FamilyTables tables, int period) {
        return tables.current(period).orElseThrow(() -> {
            List<Placement> all = tables.placements();
            return refusal(
                    "'" + tables.name() + "' has no tables for period " + period + ".",
                    all.isEmpty()
                            ? "It has none yet."
                            : "Its periods are between " + all.get(0).period() + " and "
                                    + all.get(all.size() - 1).period() + ".");
        });
    }

    /** A column of an entity or a stream that is not part of its key. */
    public static ColumnDefinition valueColumn(FamilyTables tables, String name) {
        TableFamily family = tables.stored().family();
        List<String> names = family.columns().stream()
                .map(ColumnDefinition::name)
                .filter(column -> tables.stored().derivation() == null
                        && !family.primaryKey().contains(column))
                .toList();
        if (name == null || !names.contains(name)) {
            throw refusal(
                    "'" + family.name() + "' has no column " + shown(name) + " that can be changed.",
                    "Use one of " + names + ".");
        }
        return family.column(name).orElseThrow();
    }

    public static void checkShards(int shards) {
        if (shards < 1 || shards > ShardedEntity.MAX_SHARDS) {
            throw refusal("There cannot be " + shards + " shards.", "Use 1 to " + ShardedEntity.MAX_SHARDS + ".");
        }
    }

    /** Somebody's text, fit for a message. */
    public static String shown(@Nullable String text) {
        String plain = String.valueOf(text).replaceAll("\\p{Cntrl}", " ");
        return "'" + (plain.length() > MAX_SHOWN ? plain.substring(0, MAX_SHOWN) + "..." : plain) + "'";
    }

    public static InvalidDataAccessApiUsageException refusal(String problem, String remedy) {
        return new InvalidDataAccessApiUsageException(problem + " " + remedy);
    }
}
