package io.tieredstore.ops.schema;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.TableFamily;
import io.tieredstore.ops.job.Targets;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Sql;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import tools.jackson.databind.json.JsonMapper;

/** What the running instances know, so that no operation takes from one what it needs. */
public final class Instances implements AutoCloseable {

    /** Format 1. {@code columns} are by family. */
    record Declares(List<String> databases, Map<String, List<String>> columns) {}

    public static final Duration ANNOUNCE_EVERY = Duration.ofSeconds(10);
    private static final String ALIVE = "seen > UTC_TIMESTAMP(6) - INTERVAL 45 SECOND";
    private static final Logger LOG = LoggerFactory.getLogger(Instances.class);

    private final Catalog catalog;
    private final String id = UUID.randomUUID().toString();

    public Instances(Catalog catalog) {
        this.catalog = catalog;
    }

    public void announce() {
        var columns = new TreeMap<String, List<String>>();
        catalog.declarations()
                .forEach(family -> columns.put(
                        family.name(),
                        family.columns().stream().map(ColumnDefinition::name).toList()));
        String declares = JsonMapper.shared()
                .writeValueAsString(new Declares(catalog.databases().names(), columns));
        catalog.pool()
                .execute(Sql.of(
                        "INSERT INTO tiered_instance VALUES (?, ?, UTC_TIMESTAMP(6)) ON DUPLICATE KEY UPDATE seen = UTC_TIMESTAMP(6)",
                        id,
                        declares));
    }

    public void forgetTheDead() {
        catalog.pool().execute(Sql.of("DELETE FROM tiered_instance WHERE NOT " + ALIVE));
    }

    public void checkAllKnow(Database database) {
        long lacking = alive().stream()
                .filter(instance -> !instance.databases().contains(database.name()))
                .count();
        if (lacking > 0) {
            throw Targets.refusal(
                    lacking + " running instances do not know database '" + database.name() + "'.",
                    "Deploy tiered.databases." + database.name() + " to all of them first.");
        }
    }

    /** The stored columns that no running instance has a field for. None if no instance has the family at all. */
    public List<ColumnDefinition> unusedColumns(TableFamily stored) {
        List<List<String>> declared = alive().stream()
                .flatMap(instance -> Stream.ofNullable(instance.columns().get(stored.name())))
                .toList();
        return stored.columns().stream()
                .filter(column -> !declared.isEmpty()
                        && declared.stream().flatMap(List::stream).noneMatch(column.name()::equalsIgnoreCase))
                .toList();
    }

    public boolean anyDeclares(String family, String column) {
        return alive().stream()
                .flatMap(instance -> instance.columns().getOrDefault(family, List.of()).stream())
                .anyMatch(column::equalsIgnoreCase);
    }

    /** Whether any running instance has this entity or index. */
    public boolean anyDeclares(String family) {
        return alive().stream().anyMatch(instance -> instance.columns().containsKey(family));
    }

    private List<Declares> alive() {
        return catalog.pool()
                .query(
                        Sql.of("SELECT declares FROM tiered_instance WHERE " + ALIVE),
                        row -> JsonMapper.shared().readValue(row.getString(1), Declares.class));
    }

    @Override
    public void close() {
        try {
            catalog.pool().execute(Sql.of("DELETE FROM tiered_instance WHERE id = ?", id));
        } catch (DataAccessException e) {
            LOG.debug("This instance counts as running for a little longer", e);
        }
    }
}
