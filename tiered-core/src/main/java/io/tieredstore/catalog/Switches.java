package io.tieredstore.catalog;

import io.tieredstore.sql.Database;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.SqlErrors;
import io.tieredstore.sql.Table;
import io.tieredstore.support.TieredConfigurationException;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.DataAccessException;
import org.springframework.util.Assert;
import tools.jackson.databind.json.JsonMapper;

/**
 * Carries out {@link Switch}es, and lets calls follow them.
 *
 * <p>A table leaves service by losing its name, so an instance that has missed the switch can neither read nor write it.
 * That instance gets "no such table", waits for the switch or finishes it if its author has died, and tries again.
 */
public final class Switches {

    private static final Pattern MISSING = Pattern.compile("\\.(\\w+)'");
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Catalog catalog;
    private final ReentrantLock settling = new ReentrantLock();

    Switches(Catalog catalog) {
        this.catalog = catalog;
    }

    /** Runs a call that changes nothing if it fails, and again for each table that turns out to have left. */
    public <R> R follow(Supplier<R> call) {
        String missed = null;
        while (true) {
            try {
                return call.get();
            } catch (DataAccessException e) {
                if (Objects.equals(e.getMessage(), missed) || !catchUp(e)) {
                    throw e;
                }
                missed = e.getMessage();
            }
        }
    }

    /** Whether the failure is that a family's table is missing. If so, this instance now knows where its tables are. */
    public boolean catchUp(DataAccessException failure) {
        Matcher named =
                MISSING.matcher(String.valueOf(failure.getMostSpecificCause().getMessage()));
        if (!SqlErrors.is(failure, SqlErrors.NO_SUCH_TABLE) || !named.find()) {
            return false;
        }
        List<String> families = catalog.view().familiesOf(named.group(1));
        families.forEach(name -> {
            // One at a time, so that a crowd of callers does not become a crowd of connections.
            Waits.lock(settling, PATIENCE, "waiting for a table's move");
            try {
                if (pending(name).isPresent()) {
                    catalog.schemaLocks().settle(name);
                }
                catalog.refresh();
            } finally {
                settling.unlock();
            }
        });
        return !families.isEmpty();
    }

    /** Call with the family's schema lock. If a table is in use it takes the switch back, so that it cannot happen later. */
    public void carryOut(Switch change) {
        announce(change);
        try {
            TableDdl.rename(catalog.databases(), change.renames(), Duration.ofSeconds(1));
        } catch (CannotAcquireLockException | TieredConfigurationException e) {
            takeBack(change.renames());
            catalog.pool().execute(end(change.family(), JsonMapper.shared().writeValueAsString(change)));
            throw e;
        }
        settle(change.family());
    }

    private void takeBack(List<Rename> renames) {
        var back = new ArrayList<>(renames.stream().map(Rename::reversed).toList());
        Collections.reverse(back);
        TableDdl.rename(catalog.databases(), back);
    }

    private static Sql end(String family, String json) {
        return Sql.of("DELETE FROM tiered_setting WHERE name = ? AND value = ?", settingOf(family), json);
    }

    /** Call before writes are held up. A JVM is slow to write and read its first switch. */
    public static void rehearse(Switch change) {
        JsonMapper.shared().readValue(JsonMapper.shared().writeValueAsString(change), Switch.class);
    }

    /** Call with the family's schema lock, and with the lock on the decider's table. */
    public void announce(Switch change) {
        Assert.state(
                change.retires() == null || !catalog.tables(change.family()).isInPlace(),
                "An adopted table is never dropped");
        catalog.pool()
                .execute(Sql.of(
                        "INSERT INTO tiered_setting VALUES (?, ?)",
                        settingOf(change.family()),
                        JsonMapper.shared().writeValueAsString(change)));
    }

    /** Finishes the family's switch, or forgets it if it can no longer take place. Call with the schema lock. */
    public void settle(String family) {
        pending(family).ifPresent(json -> {
            Switch change = JsonMapper.shared().readValue(json, Switch.class);
            Rename decider = change.decider();
            if (decider != null && !wasDecided(decider)) {
                catalog.pool().execute(end(family, json));
            } else if (decider != null && !change.renames().stream().allMatch(this::hasEitherName)) {
                // A copy is gone, as after a failover of its server. The old table has missed no write.
                takeBack(Stream.concat(Stream.of(decider), change.renames().stream())
                        .toList());
                catalog.pool().execute(end(family, json));
            } else {
                TableDdl.rename(catalog.databases(), change.renames());
                catalog.changeIf(end(family, json), statementsFor(change));
            }
        });
    }

    private boolean hasEitherName(Rename rename) {
        Database database = catalog.databases().get(rename.database(), "A move");
        return !TableFacts.existing(List.of(new Table(database, rename.from()), new Table(database, rename.to())))
                .isEmpty();
    }

    private boolean wasDecided(Rename decider) {
        Database database = catalog.databases().get(decider.database(), "A move");
        try {
            // Waits for the author's lock. Without that, it can rename the table no more.
            database.work().query(Sql.of("SELECT 1 FROM " + Sql.quote(decider.from()) + " LIMIT 0"), row -> true);
        } catch (DataAccessException e) {
            if (!SqlErrors.is(e, SqlErrors.NO_SUCH_TABLE)) {
                throw e;
            }
        }
        return TableFacts.exists(new Table(database, decider.to()));
    }

    private static List<Sql> statementsFor(Switch change) {
        var statements = new ArrayList<Sql>();
        statements.add(
                Sql.of("DELETE FROM tiered_period WHERE family = ? AND period = ?", change.family(), change.period()));
        if (!change.placement().isEmpty()) {
            statements.add(Sql.of(
                    "INSERT INTO tiered_period VALUES (?, ?, ?, ?, TRUE, UTC_TIMESTAMP(6))",
                    change.family(),
                    change.period(),
                    change.slots(),
                    String.join(",", change.placement())));
        }
        statements.add(Sql.of("UPDATE tiered_family SET switches = switches + 1 WHERE name = ?", change.family()));
        if (!change.sameRows()) {
            statements.add(Catalog.newEpochs(List.of(change.family())));
        }
        if (change.retires() != null) {
            statements.add(DroppedTables.record(change.retires()));
        }
        if (change.retires() != null && change.retires().wholePeriod()) {
            statements.add(AuditTrail.entry(
                    AuditTrail.AUTOMATIC,
                    "Dropped period " + change.period() + " of '" + change.family() + "' as "
                            + change.retires().id() + ": " + change.retires().reason()));
        }
        statements.add(DroppedTables.forget(change.revives()));
        return statements;
    }

    private Optional<String> pending(String family) {
        return catalog.settings().get(settingOf(family));
    }

    private static String settingOf(String family) {
        return "switch:" + family;
    }
}
