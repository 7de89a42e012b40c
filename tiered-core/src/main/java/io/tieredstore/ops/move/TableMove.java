package io.tieredstore.ops.move;

import static java.util.Objects.requireNonNull;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.Dropped;
import io.tieredstore.catalog.GivingWay;
import io.tieredstore.catalog.Placement;
import io.tieredstore.catalog.Rename;
import io.tieredstore.catalog.ScratchNames;
import io.tieredstore.catalog.Switch;
import io.tieredstore.catalog.Switches;
import io.tieredstore.catalog.TableDdl;
import io.tieredstore.catalog.TableFacts;
import io.tieredstore.model.TableFamily;
import io.tieredstore.ops.job.Run;
import io.tieredstore.sql.Session;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.Table;
import io.tieredstore.support.Hashes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.QueryTimeoutException;

/**
 * Replaces one table while it is read and written: copy, catch up, verify, fence, switch.
 *
 * <p>The fence is a lock on the table, so it ends with this process, however that ends. Under it the last changes are
 * copied and the table is renamed, which decides the {@link Switch}. Until then the table is untouched, and a later run
 * takes over the copies and compares them anew.
 */
final class TableMove {

    private static final Logger LOG = LoggerFactory.getLogger(TableMove.class);
    private static final Duration BINLOG_PATIENCE = Duration.ofSeconds(20);
    private static final Duration CLOSE_BEHIND = Duration.ofMillis(200);
    private static final Duration FENCE_LIMIT = Duration.ofMillis(400);
    private static final Duration BETWEEN_FENCES = Duration.ofMillis(500);
    private static final int KEYS_UNDER_FENCE = 500;

    private final Catalog catalog;
    private final Replacement step;
    private final Table source;
    private final ChangeFeed changes;
    private final Run run;
    private final TableFamily stored;
    private final Placement before;
    private final Placement next;
    private final long number;
    private final Map<Table, Table> copies = new LinkedHashMap<>();
    private final TableCopy copy;

    TableMove(Catalog catalog, Replacement step, ChangeFeed changes, Run run) {
        this.catalog = catalog;
        this.step = step;
        this.source = step.source();
        this.changes = changes;
        this.run = run;
        this.number = catalog.nextNumber();
        run.confirm();
        catalog.refresh();
        this.stored = step.tables().stored().family();
        this.before = step.tables().placement(step.period()).orElseThrow(step::outdated);
        this.next = step.next().apply(before);
        step.targets()
                .forEach(target ->
                        copies.put(target, new Table(target.database(), ScratchNames.COPY + number + suffix(target))));
        this.copy = new TableCopy(
                catalog,
                step.shape().apply(stored),
                source,
                copies.values(),
                this::copyOf,
                rows -> Optional.ofNullable(step.takeover())
                        .ifPresent(takeover -> takeover.index(stored.columns(), rows)));
    }

    // The same for the same job, table and columns.
    private String suffix(Table target) {
        return "_" + Long.toHexString(Hashes.of(run.id() + target.name() + stored.columns()));
    }

    private Table copyOf(Object key) {
        Table found = copies.size() == 1 ? copies.values().iterator().next() : copies.get(next.tableOf(key));
        if (found == null) {
            throw new DataIntegrityViolationException(source.name()
                    + " has a row whose key belongs in another table. Move or delete it, then start again.");
        }
        return found;
    }

    /** Switches no earlier than {@code notBefore}, by {@link System#nanoTime()}. */
    void carryOut(long notBefore) {
        changes.watch(source, stored, BINLOG_PATIENCE);
        TableChecks.check(List.of(step));
        makeCopies();
        List<String> servers = serversOfCopies();
        // What was in the binlog before the watch began is visible once its writers have let go of the table.
        while (!underLock("READ", session -> true)) {
            run.say("Waits for a long transaction on " + source.name());
            run.pause(BETWEEN_FENCES);
        }
        for (String doing : List.of("Copies ", "Verifies ")) {
            run.say(doing + source.name());
            copy.pass(rows -> {
                copyChanges();
                run.advance(rows, 2);
            });
        }
        run.say("Catches up with " + source.name());
        while (!isCloseBehind() || notBefore - System.nanoTime() > 0 || !trySwitch(servers)) {
            run.pause(Duration.ofMillis(20));
        }
    }

    // New names, so that an earlier runner that was only paused can write to them no more.
    private void makeCopies() {
        List<String> keys = TableChecks.secondaryKeys(step);
        copies.forEach((target, table) -> TableFacts.scratchBefore(table.database(), ScratchNames.COPY, number).stream()
                .filter(earlier -> earlier.name().endsWith(suffix(target)))
                .findFirst()
                .ifPresentOrElse(
                        earlier -> TableDdl.rename(catalog.databases(), List.of(Rename.of(earlier, table.name()))),
                        () -> TableDdl.create(table, step.shape().apply(stored), keys)));
    }

    private List<String> serversOfCopies() {
        return copies.values().stream()
                .map(Table::database)
                .distinct()
                .map(database -> database.primary().id())
                .toList();
    }

    private int copyChanges() {
        List<Object> keys = changes.take();
        changes.putBack(copy.refresh(keys, source.database().work(), () -> true));
        return keys.size();
    }

    private boolean isCloseBehind() {
        long start = System.nanoTime();
        changes.catchUp(source.database(), BINLOG_PATIENCE);
        return copyChanges() < KEYS_UNDER_FENCE && System.nanoTime() - start < CLOSE_BEHIND.toNanos();
    }

    private boolean trySwitch(List<String> servers) {
        var switched = new AtomicBoolean();
        catalog.schemaLocks().holdBriefly(stored.name(), () -> {
            catalog.refresh();
            // A replica that has taken over may lack what was verified.
            if (!step.tables().stored().family().columns().equals(stored.columns())
                    || !step.tables()
                            .current(step.period())
                            .map(Placement::entries)
                            .equals(Optional.of(before.entries()))
                    || !serversOfCopies().equals(servers)) {
                throw step.outdated();
            }
            if (step.takeover() != null) {
                // Its owner's migrations go on, and the feed does not show a new trigger.
                TableChecks.check(List.of(step));
            }
            Switch change = plannedSwitch();
            Switches.rehearse(change);
            run.confirm();
            long start = System.nanoTime();
            switched.set(underLock("WRITE", fence -> decide(fence, change)));
            catalog.switches().settle(stored.name());
            if (switched.get()) {
                LOG.info(
                        "Replaced {}, which paused it for {} ms",
                        Replacement.describe(source),
                        TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
            }
        });
        if (!switched.get()) {
            run.say("Waits for a quiet moment on " + source.name());
            run.pause(BETWEEN_FENCES);
        }
        return switched.get();
    }

    private Switch plannedSwitch() {
        boolean adopted = step.takeover() != null;
        Rename retirement =
                Rename.of(source, adopted ? Takeover.retiredName(stored.name()) : ScratchNames.MOVED + number);
        var renames = new ArrayList<Rename>();
        copies.forEach((target, table) -> renames.add(Rename.of(table, target.name())));
        return Switch.to(
                next,
                retirement,
                renames,
                adopted ? null : Dropped.replaced(number, before, "replaced by job " + run.id(), retirement));
    }

    private boolean decide(Session fence, Switch change) {
        long start = System.nanoTime();
        BooleanSupplier inTime = () -> System.nanoTime() - start < FENCE_LIMIT.toNanos();
        try {
            changes.catchUp(source.database(), FENCE_LIMIT);
        } catch (QueryTimeoutException e) {
            return false;
        }
        List<Object> keys = changes.take();
        List<Object> left = keys.size() > KEYS_UNDER_FENCE ? keys : copy.refresh(keys, fence, inTime);
        changes.putBack(left);
        if (!left.isEmpty() || !inTime.getAsBoolean()) {
            return false;
        }
        Takeover takeover = step.takeover();
        if (takeover != null) {
            takeover.beforeSwitch(fence);
        }
        catalog.switches().announce(change);
        fence.execute(Sql.of("ALTER TABLE " + source.quoted() + " RENAME TO "
                + Sql.quote(requireNonNull(change.decider()).to())));
        return true;
    }

    /** False if the table is not to be had just now. */
    private boolean underLock(String mode, Predicate<Session> work) {
        return source.database().withPrivateSession(session -> {
            // If this process hangs, the server ends the session and with it the lock.
            session.execute(Sql.of("SET SESSION lock_wait_timeout = 1, wait_timeout = 1"));
            try {
                GivingWay.run(source.database(), session, "LOCK TABLES " + source.quoted() + " " + mode);
            } catch (CannotAcquireLockException e) {
                return false;
            }
            return work.test(session);
        });
    }
}
