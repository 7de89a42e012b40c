package io.tieredstore.binlog;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.sql.Database;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import tools.jackson.databind.json.JsonMapper;

/**
 * The binlogs in which a family's changes are, or have been. A database joins before its first table arrives, with its
 * position at that moment, so a reader that learns of it late still misses nothing.
 */
public final class Sources {

    /** {@code checkpoint} is for a reader that began before this source joined. */
    public record Source(Primary primary, String checkpoint) {}

    /** Format 1. */
    record Stored(int format, List<Entry> entries) {}

    record Entry(List<String> databases, String checkpoint) {}

    private Sources() {}

    /** Without those that are configured no more. */
    public static List<Source> of(Catalog catalog, String family) {
        var sources = new ArrayList<Source>();
        for (Entry entry : entries(catalog, family)) {
            List<Database> known = configured(catalog, entry.databases());
            if (!known.isEmpty()) {
                sources.add(new Source(new Primary(known), entry.checkpoint()));
            }
        }
        return sources;
    }

    /** The names of those that are configured no more, whose last changes a reader may not have had. */
    public static List<String> gone(Catalog catalog, String family) {
        return entries(catalog, family).stream()
                .filter(entry -> configured(catalog, entry.databases()).isEmpty())
                .map(entry -> entry.databases().get(0))
                .toList();
    }

    /** Only the runner of jobs calls this. */
    public static void join(Catalog catalog, String family, Database database) {
        var entries = new ArrayList<>(entries(catalog, family));
        if (entries.stream().noneMatch(entry -> entry.databases().contains(database.name()))) {
            entries.add(new Entry(
                    List.of(database.name()),
                    Checkpoints.withoutShapes(new Primary(List.of(database)).currentPosition())));
            catalog.settings().put(settingOf(family), JsonMapper.shared().writeValueAsString(new Stored(1, entries)));
        }
    }

    // The family's databases first, since a join is recorded before they change.
    private static List<Entry> entries(Catalog catalog, String family) {
        List<Database> present = configured(catalog, catalog.tables(family).databases());
        return catalog.settings()
                .get(settingOf(family))
                .map(json -> JsonMapper.shared().readValue(json, Stored.class).entries())
                .orElseGet(() -> Primary.of(present).stream()
                        .map(primary -> new Entry(
                                primary.databases().stream().map(Database::name).toList(), ""))
                        .toList());
    }

    private static List<Database> configured(Catalog catalog, List<String> names) {
        return catalog.databases().all().stream()
                .filter(database -> names.contains(database.name()))
                .sorted(Comparator.comparing(Database::name))
                .toList();
    }

    private static String settingOf(String family) {
        return "sources:" + family;
    }
}
