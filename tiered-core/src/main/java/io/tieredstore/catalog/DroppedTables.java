package io.tieredstore.catalog;

import io.tieredstore.sql.Sql;
import io.tieredstore.sql.Table;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import tools.jackson.databind.json.JsonMapper;

/** The cooling-off before any table is gone for good. The catalog's server times it, and nothing shortens it. */
public final class DroppedTables {

    public record Entry(Dropped dropped, Instant at) {}

    public static final Duration COOLING_OFF = Duration.ofHours(24);

    private static final Logger LOG = LoggerFactory.getLogger(DroppedTables.class);
    private static final Sql EXPIRED =
            Sql.of(" WHERE dropped < UTC_TIMESTAMP(6) - INTERVAL ? SECOND", COOLING_OFF.toSeconds());

    private final Catalog catalog;

    public DroppedTables(Catalog catalog) {
        this.catalog = catalog;
    }

    /** Takes a period out of service, if it is in. */
    public void drop(String family, int period, String reason) {
        drop(family, period, reason, false);
    }

    /** For a period that has no rows and can get none. Caches, indexes and listeners need not hear of it. */
    public void dropEmpty(String family, int period, String reason) {
        drop(family, period, reason, true);
    }

    private void drop(String family, int period, String reason, boolean empty) {
        catalog.ddl().require("Dropping tables");
        catalog.schemaLocks()
                .hold(
                        family,
                        () -> catalog.tables(family).current(period).ifPresent(placement -> {
                            long id = catalog.nextNumber();
                            List<Rename> renames = placement.tables().stream()
                                    .map(table -> Rename.of(
                                            table,
                                            (empty ? ScratchNames.MOVED : ScratchNames.DROPPED) + id + "_"
                                                    + Placement.numberOf(table)))
                                    .toList();
                            var dropped = new Dropped(
                                    id, family, period, reason, renames, placement.slots(), placement.entries());
                            catalog.switches()
                                    .carryOut(
                                            new Switch(family, period, null, renames, 0, List.of(), dropped, 0, empty));
                        }));
    }

    /** Puts a period back in service, or gives a replaced table the name that this returns. */
    public Optional<String> restore(Dropped dropped) {
        String aside = "tiered_restored_" + dropped.id();
        catalog.schemaLocks().hold(dropped.family(), () -> {
            if (find(dropped.id()).isEmpty()) {
                return;
            }
            checkRestorable(dropped);
            if (dropped.wholePeriod()) {
                bringBack(dropped);
            } else {
                Rename table = dropped.tables().get(0);
                TableDdl.rename(catalog.databases(), List.of(new Rename(table.database(), table.to(), aside)));
                catalog.pool().execute(forget(dropped.id()));
            }
        });
        return dropped.wholePeriod() ? Optional.empty() : Optional.of(aside);
    }

    private void bringBack(Dropped dropped) {
        catalog.amendLocked(
                dropped.family(),
                stored -> stored.withDatabases(Stream.concat(
                                stored.databases().stream(),
                                dropped.tables().stream().map(Rename::database))
                        .toList()));
        FamilyTables tables = catalog.tables(dropped.family());
        TableDdl.addColumns(
                catalog.databases(), tablesOf(dropped), tables.stored().family().columns());
        List<Rename> back = dropped.tables().stream().map(Rename::reversed).toList();
        catalog.switches()
                .carryOut(new Switch(
                        dropped.family(),
                        dropped.period(),
                        null,
                        back,
                        dropped.slots(),
                        dropped.placement(),
                        null,
                        dropped.id(),
                        false));
    }

    public void checkRestorable(Dropped dropped) {
        if (dropped.wholePeriod()
                && catalog.tables(dropped.family()).current(dropped.period()).isPresent()) {
            throw new InvalidDataAccessApiUsageException(
                    "'" + dropped.family() + "' has new tables for period " + dropped.period()
                            + ", made by a later write. Copy their rows if you need them, and drop them first.");
        }
    }

    /** Newest first. */
    public List<Entry> all() {
        return read(new Sql());
    }

    public Optional<Entry> find(long id) {
        return read(Sql.of(" WHERE id = ?", id)).stream().findFirst();
    }

    /** Deletes for good what has cooled off. */
    public void purge() {
        for (Entry entry : read(EXPIRED)) {
            try {
                purge(entry.dropped());
            } catch (DataAccessException e) {
                LOG.warn(
                        "Dropped tables {} are not purged yet: {}",
                        entry.dropped().id(),
                        e.getMessage());
            }
        }
    }

    private void purge(Dropped dropped) {
        catalog.schemaLocks().hold(dropped.family(), () -> {
            if (find(dropped.id()).isPresent()) {
                // A database that is configured no more has left the store, with what it held.
                dropped.tables().stream()
                        .filter(table -> catalog.databases().names().contains(table.database()))
                        .forEach(table -> TableDdl.drop(tableOf(table)));
                catalog.pool().execute(forget(dropped.id()));
                new AuditTrail(catalog).note(AuditTrail.AUTOMATIC, "Purged dropped tables " + dropped.id());
            }
        });
    }

    public List<Table> tablesOf(Dropped dropped) {
        return dropped.tables().stream().map(this::tableOf).toList();
    }

    private Table tableOf(Rename table) {
        return new Table(catalog.databases().get(table.database(), "A dropped table"), table.to());
    }

    private List<Entry> read(Sql where) {
        return catalog.pool()
                .query(
                        Sql.of("SELECT content, dropped FROM tiered_dropped")
                                .append(where)
                                .append(" ORDER BY id DESC"),
                        row -> new Entry(
                                JsonMapper.shared().readValue(row.getString(1), Dropped.class),
                                row.getObject(2, LocalDateTime.class).toInstant(ZoneOffset.UTC)));
    }

    static Sql record(Dropped dropped) {
        return Sql.of(
                "INSERT INTO tiered_dropped VALUES (?, ?, UTC_TIMESTAMP(6))",
                dropped.id(),
                JsonMapper.shared().writeValueAsString(dropped));
    }

    static Sql forget(long id) {
        return Sql.of("DELETE FROM tiered_dropped WHERE id = ?", id);
    }
}
