package io.tieredstore.databus;

import static java.util.Objects.requireNonNull;

import io.tieredstore.binlog.BinlogEvent;
import io.tieredstore.binlog.BinlogHandler;
import io.tieredstore.binlog.BinlogRequirements;
import io.tieredstore.binlog.Primary;
import io.tieredstore.binlog.RowImage;
import io.tieredstore.binlog.VisibilityBarrier;
import io.tieredstore.cache.Broadcaster;
import io.tieredstore.cache.Nonce;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.CatalogView;
import io.tieredstore.catalog.FamilyRecord;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.IndexModel;
import io.tieredstore.model.TableFamily;
import io.tieredstore.routing.TableName;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Table;
import io.tieredstore.support.TieredConfigurationException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.DataAccessException;

/**
 * What a leader does with each batch of changes. It works from the catalog, not from this release's classes, so it
 * also serves entities, caches and indexes that only other releases have.
 *
 * <p>What holds up one family, such as a locked row or an index's database, is put aside. Proofs leave that family out, and
 * the position stays, until it is done.
 */
final class Invalidator implements BinlogHandler {

    private static final Logger LOG = LoggerFactory.getLogger(Invalidator.class);
    private static final int BULK_BATCH = 100;
    private static final long SETTINGS_CHECK_NANOS = Duration.ofSeconds(1).toNanos();

    private final Primary primary;
    private final Catalog catalog;
    private final Broadcaster broadcaster;
    private final LongAdder gaps;
    private final Map<Table, Optional<String>> familyByTable = new HashMap<>();
    private final Map<String, IndexFollower> indexes = new HashMap<>();
    private final Map<String, LockedRows> locked = new HashMap<>();
    private final Distrust distrust;
    private CatalogView view;
    private boolean viewIsOld;
    private long settingsCheckedAt = System.nanoTime() - SETTINGS_CHECK_NANOS;
    private boolean settingsHideChanges;

    Invalidator(Primary primary, Catalog catalog, Broadcaster broadcaster, LongAdder gaps) {
        this.gaps = gaps;
        this.primary = primary;
        this.catalog = catalog;
        this.broadcaster = broadcaster;
        this.distrust = new Distrust(primary, catalog);
        this.view = catalog.view();
    }

    @Override
    public synchronized boolean handle(List<BinlogEvent> events) {
        var rows = new LinkedHashMap<String, List<BinlogEvent.Row>>();
        var nonces = new ArrayList<Nonce>();
        updateView(catalog::recentView);
        for (BinlogEvent event : events) {
            if (event instanceof BinlogEvent.Gap gap) {
                distrust.addWholeServer();
                gaps.add(gap.lost() ? 1 : 0);
            } else if (event instanceof BinlogEvent.Ddl ddl) {
                familyByTable.values().removeIf(Optional::isEmpty);
                ddl.families().forEach(distrust::add);
            } else if (event instanceof BinlogEvent.Row row && row.isHeartbeat()) {
                Heartbeats.read(row).ifPresent(nonces::add);
            } else if (event instanceof BinlogEvent.Row row) {
                familyOf(row.table())
                        .ifPresent(family -> rows.computeIfAbsent(family, f -> new ArrayList<>())
                                .add(row));
            }
        }
        followNewIndexes();
        locked.forEach((family, waiting) -> waiting.releaseUnlocked(changes -> released(family, changes)));
        var visible = new HashSet<BinlogEvent.Transaction>();
        rows.forEach((family, changes) ->
                unlessUnreadable(family, () -> invalidate(catalog.tables(family).stored(), changes, visible)));
        locked.values().removeIf(LockedRows::isEmpty);
        // A large batch is part of a bulk write, whose content and index rows come apart. The next nonce ends the wait.
        boolean mayWait = events.size() >= BULK_BATCH && nonces.isEmpty();
        indexes.forEach((name, index) -> unlessUnreadable(
                name,
                () -> index.follow(
                        rows.getOrDefault(contentOf(index.stored()), List.of()),
                        rows.getOrDefault(name, List.of()),
                        mayWait)));
        indexes.forEach((name, index) -> {
            String directory = IndexModel.directoryName(name);
            if (rows.getOrDefault(directory, List.of()).stream().anyMatch(row -> row.before() != null)) {
                distrust.add(directory);
            }
            if (index.shedBacklog()) {
                distrust.add(name);
            }
        });
        return vouch(nonces) && indexes.values().stream().allMatch(IndexFollower::isSettled);
    }

    // A change made while a column had another type stays in the binlog, so trying it again would never end.
    private void unlessUnreadable(String family, Runnable work) {
        try {
            work.run();
        } catch (RowImage.WrongTypeException e) {
            LOG.warn("All that is cached of '{}' is dropped: {}", family, e.getMessage());
            distrust.add(family);
        }
    }

    /** Returns the nonces for all that is done, and whether that is everything. */
    private boolean vouch(List<Nonce> nonces) {
        boolean trustworthy = settingsShowAllChanges();
        boolean epochsMoved = distrust.record();
        var behind = new HashSet<>(locked.keySet());
        behind.addAll(distrust.families());
        indexes.forEach((name, index) -> {
            if (index.isBehind()) {
                behind.add(name);
            }
        });
        if ((!nonces.isEmpty() || epochsMoved) && trustworthy && !distrust.coversWholeServer()) {
            broadcaster.prove(nonces, behind);
        }
        return behind.isEmpty() && trustworthy && !distrust.coversWholeServer() && !viewIsOld;
    }

    /**
     * Without the catalog it works from the last view. An instance with a newer one takes no proof from that, and whatever
     * turns out to have changed meanwhile is distrusted.
     */
    private void updateView(Supplier<CatalogView> read) {
        CatalogView current;
        try {
            current = read.get();
        } catch (DataAccessException e) {
            LOG.debug("The catalog is out of reach", e);
            viewIsOld = true;
            return;
        }
        current.families().forEach((name, stored) -> {
            if (viewIsOld && !stored.equals(view.families().get(name))) {
                distrust.add(name);
            }
        });
        view = current;
        viewIsOld = false;
    }

    // A family is in the catalog before it has tables, so a name that a fresh read does not know is not ours.
    private Optional<String> familyOf(Table table) {
        Optional<String> family = familyByTable.get(table);
        if (family != null) {
            return family;
        }
        family = view.adopterOf(table)
                .or(() -> TableName.parse(table.name()).map(TableName::family).filter(this::isFamily));
        if (family.isPresent() || !viewIsOld) {
            familyByTable.put(table, family);
        }
        return family;
    }

    private boolean isFamily(String name) {
        if (!view.families().containsKey(name) && !viewIsOld) {
            updateView(catalog::refresh);
        }
        return view.families().containsKey(name);
    }

    private void followNewIndexes() {
        view.families().forEach((name, stored) -> {
            IndexFollower known = indexes.get(name);
            if (stored.derivation() != null && (known == null || !known.stored().equals(stored))) {
                indexes.put(name, new IndexFollower(catalog, stored, broadcaster, known));
            }
        });
    }

    private static String contentOf(FamilyRecord index) {
        return requireNonNull(index.derivation()).content();
    }

    /** {@code visible} has the transactions that the rows of other families have shown to be committed. */
    private void invalidate(FamilyRecord stored, List<BinlogEvent.Row> changes, Set<BinlogEvent.Transaction> visible) {
        TableFamily family = stored.family();
        boolean reconciled = stored.derivation() != null
                || indexes.values().stream()
                        .anyMatch(index -> contentOf(index.stored()).equals(family.name()));
        if (stored.caches().isEmpty() && !reconciled) {
            return;
        }
        try {
            VisibilityBarrier.await(
                    family,
                    changes.stream()
                            .filter(change -> !visible.contains(change.transaction()))
                            .toList(),
                    Database::control);
            changes.stream()
                    .filter(BinlogEvent.Row::standsForTransaction)
                    .forEach(change -> visible.add(change.transaction()));
            LockedRows earlier = locked.get(family.name());
            if (earlier != null) {
                earlier.releaseBehind(changes, released -> released(family.name(), released));
            }
        } catch (CannotAcquireLockException e) {
            if (!locked.computeIfAbsent(family.name(), name -> new LockedRows(family))
                    .add(changes)) {
                throw e;
            }
        } finally {
            // If one row is held up, the others need not wait for it. They are all invalidated again.
            drop(stored, changes);
        }
    }

    private void released(String family, List<BinlogEvent.Row> changes) {
        drop(catalog.tables(family).stored(), changes);
        indexes.forEach((name, index) -> {
            if (name.equals(family) || contentOf(index.stored()).equals(family)) {
                unlessUnreadable(name, () -> index.recheck(changes));
            }
        });
    }

    private void drop(FamilyRecord stored, List<BinlogEvent.Row> changes) {
        List<ColumnDefinition> cacheKey = stored.family().keyColumns().subList(0, 1);
        Set<Object> cacheKeys = changes.stream()
                .flatMap(BinlogEvent.Row::images)
                .map(image -> image.key(cacheKey))
                .collect(Collectors.toSet());
        broadcaster.invalidate(stored.family().name(), stored.caches(), cacheKeys);
    }

    private boolean settingsShowAllChanges() {
        if (!settingsHideChanges && System.nanoTime() - settingsCheckedAt < SETTINGS_CHECK_NANOS) {
            return true;
        }
        try {
            BinlogRequirements.checkSettings(primary);
        } catch (TieredConfigurationException e) {
            if (!settingsHideChanges) {
                LOG.error("The caches are no longer proven fresh. {}", e.getMessage());
            }
            settingsHideChanges = true;
            return false;
        }
        if (settingsHideChanges) {
            distrust.addWholeServer();
        }
        settingsHideChanges = false;
        settingsCheckedAt = System.nanoTime();
        return true;
    }
}
