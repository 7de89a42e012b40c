package io.tieredstore.ops.inspection;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.FamilyRecord;
import io.tieredstore.catalog.Leases;
import io.tieredstore.index.IndexStatus;
import io.tieredstore.monitor.Secrets;
import io.tieredstore.support.Chore;
import io.tieredstore.support.Closer;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import tools.jackson.databind.json.JsonMapper;

/** Inspects on demand, and on a schedule that the fleet shares. The latest report is in the catalog, for all to see. */
public final class Inspector implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(Inspector.class);
    private static final JsonMapper JSON = JsonMapper.shared();
    private static final String NAME = "inspection";
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);
    private static final Duration LEASE = Duration.ofMinutes(10);

    private final Inspection inspection;
    private final InspectionSettings settings;
    private final Catalog catalog;
    private final Leases leases;

    private final Closer closer = new Closer();
    private final ReentrantLock running = new ReentrantLock();
    private volatile @Nullable InspectionReport own;

    public Inspector(Inspection inspection, InspectionSettings settings) {
        this.inspection = inspection;
        this.settings = settings;
        this.catalog = inspection.catalog();
        this.leases = new Leases(catalog);
    }

    public void start() {
        if (settings.interval().isZero()) {
            return;
        }
        Duration pause = Collections.min(List.of(settings.interval(), LONGEST_PAUSE));
        var starting = new AtomicBoolean(true);
        closer.add(Chore.every(pause, NAME, () -> {
            // An instance that is still starting has better things to do, and would find its caches unproven.
            if (!starting.getAndSet(false)) {
                inspectIfDue();
            }
        }));
    }

    private void inspectIfDue() {
        if (isDue() && leases.acquire(NAME, LEASE).isPresent()) {
            try {
                if (isDue()) {
                    inspect().findings().stream()
                            .filter(finding -> finding.severity() != Finding.Severity.INFO)
                            .forEach(finding -> LOG.warn(
                                    "Inspection found {} in {}: {} {}",
                                    finding.check(),
                                    finding.subject(),
                                    finding.problem(),
                                    finding.remedy()));
                }
            } finally {
                leases.release(NAME, "");
            }
        }
    }

    private boolean isDue() {
        return stored().map(
                        report -> Duration.between(report.time(), Instant.now()).abs())
                .map(age -> age.compareTo(settings.interval()) >= 0)
                .orElse(true);
    }

    /** Inspects now, on this thread. Calls on one instance take turns. */
    public InspectionReport inspect() {
        Waits.lock(running, LONGEST_PAUSE, "inspecting");
        try {
            InspectionReport report = inspection.run(settings.maxTableRows());
            own = report;
            try {
                catalog.settings().put(NAME, JSON.writeValueAsString(report));
            } catch (DataAccessException e) {
                LOG.warn("Only this instance has the latest inspection: {}", Secrets.reasonOf(e));
            }
            return report;
        } finally {
            running.unlock();
        }
    }

    /** The newest report of any instance. Without the catalog, this instance's own. */
    public Optional<InspectionReport> latest() {
        Optional<InspectionReport> local = Optional.ofNullable(own);
        try {
            return Stream.concat(stored().stream(), local.stream()).max(Comparator.comparing(InspectionReport::time));
        } catch (DataAccessException e) {
            return Optional.of(local.orElseThrow(() -> e));
        }
    }

    private Optional<InspectionReport> stored() {
        return catalog.settings()
                .get(NAME)
                .map(JSON::readTree)
                .filter(json -> json.path("format").asInt() == InspectionReport.FORMAT)
                .map(json -> JSON.treeToValue(json, InspectionReport.class));
    }

    /** Has the index compared with all of its content and mended, in the background. Queries go on meanwhile. */
    public void rebuildIndex(String name) {
        var indexes = new TreeMap<>(catalog.refresh().families());
        indexes.values().removeIf(stored -> stored.derivation() == null);
        FamilyRecord index = indexes.get(name);
        if (index == null) {
            throw new InvalidDataAccessApiUsageException(
                    "No index has that name. Use one of " + indexes.keySet() + ".");
        }
        new IndexStatus(catalog, index.family()).requestPass();
    }

    @Override
    public void close() {
        closer.close();
    }
}
