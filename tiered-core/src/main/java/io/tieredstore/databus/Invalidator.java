package io.tieredstore.databus;

import static java.util.Objects.requireNonNull;

import io.tieredstore.binlog.BinlogEvent;
import io.tieredstore.binlog.BinlogHandler;
import io.tieredstore.binlog.BinlogRequirements;
import io.tieredstore.binlog.Primary;
import io.tieredstore.binlog.VisibilityBarrier;
import io.tieredstore.cache.Broadcaster;
import io.tieredstore.cache.Nonce;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.CatalogView;
import io.tieredstore.catalog.FamilyRecord;
import io.tieredstore.index.IndexStatus;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.IndexModel;
import io.tieredstore.model.TableFamily;
import io.tieredstore.routing.TableName;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Table;
import io.tieredstore.support.TieredConfigurationException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a leader does with each batch of changes. It works from the catalog, not from this release's classes, so it
 * also serves entities, caches and indexes that only other releases have.
 */
final class Invalidator implements BinlogHandler {

    private static final Logger LOG = LoggerFactory.getLogger(Invalidator.class);
    private static final int BULK_BATCH = 100;
    private static final long SETTINGS_CHECK_NANOS = Duration.ofSeconds(1).toNanos();

    private final Primary primary;
    private final Catalog catalog;
    private final Broadcaster broadcaster;
    private final LongAdder gaps;
    private final Map<String, Optional<String>> familyByTable = new HashMap<>();
    private final Map<String, IndexFollower> indexes = new HashMap<>();
    private long settingsCheckedAt = System.nanoTime() - SETTINGS_CHECK_NANOS;
    private boolean settingsHideChanges;

    Invalidator(Primary primary, Catalog catalog, Broadcaster broadcaster, LongAdder gaps) {
        this.gaps = gaps;
        this.primary = primary;
        this.catalog = catalog;
        this.broadcaster = broadcaster;
    }

    @Override
    public synchronized boolean handle(List<BinlogEvent> events) {
        var rows = new LinkedHashMap<String, List<BinlogEvent.Row>>();
        var restructured = new HashSet<String>();
        var nonces = new ArrayList<Nonce>();
        for (BinlogEvent event : events) {
            if (event instanceof BinlogEvent.Gap gap) {
                declareGap();
                gaps.add(gap.lost() ? 1 : 0);
            } else if (event instanceof BinlogEvent.Ddl ddl) {
                familyByTable.values().removeIf(Optional::isEmpty);
                ddl.families().forEach(restructured::add);
            } else if (event instanceof BinlogEvent.Row row && row.isHeartbeat()) {
                Heartbeats.read(row).ifPresent(nonces::add);
            } else if (event instanceof BinlogEvent.Row row) {
                familyOf(row.table())
                        .ifPresent(family -> rows.computeIfAbsent(family, f -> new ArrayList<>())
                                .add(row));
            }
        }
        followNewIndexes(catalog.recentView());
        rows.forEach((family, changes) -> invalidate(catalog.tables(family).stored(), changes));
        // A large batch is part of a bulk write, whose content and index rows come apart. The next nonce ends the wait.
        boolean mayWait = events.size() >= BULK_BATCH && nonces.isEmpty();
        indexes.forEach((name, index) -> index.follow(
                rows.getOrDefault(contentOf(index.stored()), List.of()), rows.getOrDefault(name, List.of()), mayWait));
        indexes.keySet().stream()
                .map(IndexModel::directoryName)
                .filter(directory ->
                        rows.getOrDefault(directory, List.of()).stream().anyMatch(row -> row.before() != null))
                .forEach(restructured::add);
        distrust(restructured);
        if ((!nonces.isEmpty() || !restructured.isEmpty()) && settingsShowAllChanges()) {
            broadcaster.prove(nonces, List.of());
        }
        return indexes.values().stream().allMatch(IndexFollower::isSettled);
    }

    // A family is in the catalog before it has tables, so a name that a fresh read does not know is not ours.
    private Optional<String> familyOf(Table table) {
        return familyByTable.computeIfAbsent(
                table.name(),
                name -> TableName.parse(name)
                        .map(TableName::family)
                        .filter(family -> catalog.view().families().containsKey(family)
                                || catalog.refresh().families().containsKey(family)));
    }

    private void followNewIndexes(CatalogView view) {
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

    private void invalidate(FamilyRecord stored, List<BinlogEvent.Row> changes) {
        TableFamily family = stored.family();
        boolean reconciled = stored.derivation() != null
                || indexes.values().stream()
                        .anyMatch(index -> contentOf(index.stored()).equals(family.name()));
        if (stored.caches().isEmpty() && !reconciled) {
            return;
        }
        List<ColumnDefinition> cacheKey = family.keyColumns().subList(0, 1);
        Set<Object> cacheKeys = changes.stream()
                .flatMap(BinlogEvent.Row::images)
                .map(image -> image.key(cacheKey))
                .collect(Collectors.toSet());
        try {
            VisibilityBarrier.await(family, changes, Database::control);
        } finally {
            // If one row is held up, the others need not wait for it. The batch is then repeated.
            broadcaster.invalidate(family.name(), stored.caches(), cacheKeys);
        }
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
            declareGap();
        }
        settingsHideChanges = false;
        settingsCheckedAt = System.nanoTime();
        return true;
    }

    /** Distrusts all that lives on this server, because changes to it may have been missed. */
    private void declareGap() {
        List<String> names = primary.databases().stream().map(Database::name).toList();
        distrust(catalog.refresh().families().values().stream()
                .filter(family -> !Collections.disjoint(family.databases(), names))
                .map(family -> family.family().name())
                .collect(Collectors.toSet()));
    }

    /** Kills what is cached of these families, and has the indexes that involve them checked row by row. */
    private void distrust(Set<String> families) {
        if (families.isEmpty()) {
            return;
        }
        catalog.refresh().families().forEach((name, stored) -> {
            if (stored.derivation() != null
                    && !Collections.disjoint(
                            families, List.of(name, IndexModel.directoryName(name), contentOf(stored)))) {
                new IndexStatus(catalog, stored.family()).requestPass();
            }
        });
        catalog.moveEpochs(families);
    }
}
