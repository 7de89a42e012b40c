package io.tieredstore.ops;

import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.DdlMode;
import io.tieredstore.catalog.DroppedTables;
import io.tieredstore.catalog.FamilyRecord;
import io.tieredstore.catalog.Leases;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.TableFamily;
import io.tieredstore.ops.job.JobRunner;
import io.tieredstore.ops.job.Jobs;
import io.tieredstore.ops.job.Stores;
import io.tieredstore.ops.move.ColumnTypes;
import io.tieredstore.ops.move.DropColumnWork;
import io.tieredstore.ops.schema.Instances;
import io.tieredstore.support.Alarm;
import io.tieredstore.support.Chore;
import io.tieredstore.support.Closer;
import io.tieredstore.support.TieredConfigurationException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/** What happens to a store without anybody asking: jobs run, old periods are archived, and dropped tables purged. */
public final class Automation implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(Automation.class);
    private static final String LEASE = "housekeeping";
    private static final Duration HOUSEKEEPING_EVERY = Duration.ofMinutes(1);
    private static final Duration LOOK_EVERY = Duration.ofMillis(500);
    private static final Duration LOOK_FOR_JOBS_EVERY = Duration.ofSeconds(1);
    private static final Duration RETRY_AFTER = Duration.ofDays(1);
    private static final Duration PROPOSE_AGAIN_AFTER = Duration.ofDays(30);

    private final Catalog catalog;
    private final OperationSettings settings;
    private final Instances instances;
    private final Works works;
    private final Alarm jobsChanged = new Alarm();
    private final Jobs jobs;
    private final Closer closer = new Closer();

    public Automation(Catalog catalog, Stores stores, OperationSettings settings, boolean databusEnabled) {
        this.catalog = catalog;
        this.settings = settings;
        this.instances = new Instances(catalog);
        this.works = new Works(catalog, instances, stores, settings, databusEnabled);
        this.jobs = new Jobs(catalog, works, jobsChanged);
    }

    Jobs jobs() {
        return jobs;
    }

    public Instances instances() {
        return instances;
    }

    /** Refuses a field whose type has changed, after proposing the job that would change its column. */
    public void checkTypes(TableFamily declared) {
        FamilyRecord stored = catalog.refresh().families().get(declared.name());
        if (stored == null
                || catalog.tables(stored.name()).isInPlace()
                || catalog.ddl() == DdlMode.VALIDATE
                || !works.databus()) {
            return;
        }
        List<ColumnDefinition> retyped = stored.retyped(declared);
        if (!retyped.isEmpty()
                && retyped.stream()
                        .allMatch(column -> !declared.primaryKey().contains(column.name())
                                && ColumnTypes.canChange(
                                        stored.family().column(column.name()).orElseThrow(), column.sqlType()))) {
            List<Long> ids = retyped.stream()
                    .map(column -> jobs.startOnce(
                                    new Task.ChangeColumn(declared.name(), column.name(), column.sqlType()),
                                    Duration.ZERO)
                            .id())
                    .toList();
            throw new TieredConfigurationException(
                    stored.describeRetyped(retyped.get(0)),
                    "Approve the jobs " + ids
                            + " on the release before this one, and deploy when they are done. Or restore the field's type.");
        }
    }

    public void start() {
        settings.archiving().forEach(this::checkArchiving);
        closer.add(instances).announce();
        closer.add(Chore.every(Instances.ANNOUNCE_EVERY, "presence", instances::announce));
        // For modes, tables that have moved, and the revision that the Databus names in its proofs.
        closer.add(Chore.every(LOOK_EVERY, "catalog-changes", catalog::refresh));
        closer.add(Chore.every(
                () -> LOOK_FOR_JOBS_EVERY, jobsChanged, "jobs", new JobRunner(catalog, works, jobsChanged)));
        if (catalog.ddl() == DdlMode.AUTO) {
            closer.add(Chore.every(HOUSEKEEPING_EVERY, LEASE, this::keepHouse));
        }
    }

    private void checkArchiving(String entity, OperationSettings.Archiving policy) {
        String property = "tiered.archive." + entity;
        catalog.databases().get(policy.to(), property + ".to");
        List<String> withPeriods = catalog.declarations().stream()
                .filter(family -> family.period() != ShardPeriod.NONE)
                .map(TableFamily::name)
                .sorted()
                .toList();
        if (!withPeriods.contains(entity)) {
            throw new TieredConfigurationException(
                    property + " names no entity that has periods.", "Use one of " + withPeriods + ".");
        }
    }

    private void keepHouse() {
        var leases = new Leases(catalog);
        if (leases.acquire(LEASE, HOUSEKEEPING_EVERY).isPresent()) {
            try {
                instances.forgetTheDead();
                settings.archiving().forEach(this::archive);
                catalog.refresh()
                        .families()
                        .values()
                        .forEach(stored -> DropColumnWork.candidates(catalog, instances, stored)
                                .forEach(column -> startOnce(
                                        new Task.DropColumn(stored.name(), column.name()), PROPOSE_AGAIN_AFTER)));
                new DroppedTables(catalog).purge();
            } finally {
                leases.release(LEASE, "");
            }
        }
    }

    private void archive(String entity, OperationSettings.Archiving policy) {
        LocalDateTime limit = LocalDateTime.ofInstant(Instant.now().minus(policy.after()), ZoneOffset.UTC);
        catalog.tables(entity).before(limit).stream()
                .filter(period -> period.tables().stream()
                        .anyMatch(table -> !table.database().name().equals(policy.to())))
                .forEach(period -> startOnce(Task.Move.ofPeriod(entity, period.period(), policy.to()), RETRY_AFTER));
    }

    private void startOnce(Task task, Duration within) {
        try {
            jobs.startOnce(task, within);
        } catch (InvalidDataAccessApiUsageException e) {
            LOG.warn("{} has to wait: {}", task, e.getMessage());
        }
    }

    @Override
    public void close() {
        closer.close();
    }
}
