package io.tieredstore.ops.inspection;

import io.tieredstore.binlog.Primary;
import io.tieredstore.cache.Caches;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.Derivation;
import io.tieredstore.listener.Listeners;
import io.tieredstore.monitor.Monitor;
import io.tieredstore.monitor.StoreHealth;
import io.tieredstore.ops.Job;
import io.tieredstore.ops.Task;
import io.tieredstore.ops.schema.Instances;
import io.tieredstore.redis.DurableRedis;
import io.tieredstore.routing.Periods;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Table;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs every check once. What cannot be reached is a finding, and is left out of the other checks. */
public record Inspection(
        Catalog catalog,
        Monitor monitor,
        Caches caches,
        Supplier<@Nullable DurableRedis> durableRedis,
        Listeners listeners,
        Instances instances,
        Supplier<List<Job>> jobs,
        boolean databusEnabled) {

    private static final Duration PATIENCE = Duration.ofSeconds(10);

    InspectionReport run(long maxTableRows) {
        long start = System.nanoTime();
        var findings = new Findings();
        StoreHealth health = monitor.health(PATIENCE);
        health.unreachableDatabases()
                .forEach((name, reason) -> findings.critical(
                        "database-down",
                        name,
                        "It does not answer, so calls that need it fail and its tables were not inspected. " + reason,
                        "Start it, or mend the network or the account. The instances connect again by themselves."));
        List<Database> reachable = catalog.databases().all().stream()
                .filter(database -> !health.unreachableDatabases().containsKey(database.name()))
                .toList();
        var families = new ArrayList<Family>();
        if (health.up()) {
            for (String name : familyNames(findings)) {
                findings.attempt("the catalog", name, () -> families.add(Family.read(catalog, name)));
            }
            findings.attempt("parked changes", "listeners", () -> DeliveryChecks.listeners(listeners, findings));
        }
        checkTables(reachable, families, maxTableRows, findings);
        checkIndexes(reachable, families, findings);
        reachable.forEach(database -> DeliveryChecks.replicas(database, findings));
        findings.attempt("memory and settings", "Redis", () -> RedisChecks.run(caches, durableRedis.get(), findings));
        if (databusEnabled) {
            DeliveryChecks.caches(health, findings);
            for (Primary primary : Primary.of(reachable)) {
                findings.attempt("the binlog", primary.first().name(), () -> ServerChecks.binlog(primary, findings));
            }
        }
        return new InspectionReport(
                InspectionReport.FORMAT,
                Instant.now().truncatedTo(ChronoUnit.MILLIS),
                TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start),
                families.stream().mapToInt(family -> family.tables().size()).sum(),
                findings.worstFirst());
    }

    private Set<String> familyNames(Findings findings) {
        findings.attempt("the catalog", catalog.identity().home().name(), catalog::refresh);
        return catalog.view().families().keySet();
    }

    private void checkTables(List<Database> databases, List<Family> families, long maxTableRows, Findings findings) {
        var sizes = new TableSizes(maxTableRows);
        var changing = new HashSet<String>();
        if (!families.isEmpty()) {
            findings.attempt("jobs", "the catalog", () -> changing.addAll(entitiesBeingAltered()));
        }
        catalog.databases().inParallel(databases, database -> {
            findings.attempt("table sizes", database.name(), () -> sizes.read(database, families));
            findings.attempt(
                    "foreign keys", database.name(), () -> ServerChecks.cascades(database, families, findings));
            findings.attempt("the schema", database.name(), () -> {
                var drift = new SchemaDrift(catalog, database);
                families.stream()
                        .filter(family -> !changing.contains(family.entity()))
                        .forEach(family -> drift.check(family, findings));
            });
            return true;
        });
        for (Family family : families) {
            sizes.check(family, findings);
            checkNextPeriod(family, findings);
        }
    }

    /** Their tables differ from one another on purpose. */
    private List<String> entitiesBeingAltered() {
        return jobs.get().stream()
                .filter(job -> job.state() == Job.State.RUNNING || job.state() == Job.State.CANCELLING)
                .map(Job::task)
                .flatMap(task -> task instanceof Task.ChangeColumn change
                        ? Stream.of(change.entity())
                        : task instanceof Task.DropColumn drop ? Stream.of(drop.entity()) : Stream.empty())
                .toList();
    }

    private void checkNextPeriod(Family family, Findings findings) {
        long now = System.currentTimeMillis();
        int next = Periods.after(family.unit(), now);
        Set<Integer> periods = family.byPeriod().keySet();
        // A stream without tables for the present lives in HBase.
        boolean inUse = family.stored().family().keyedByTime()
                ? periods.contains(Periods.of(family.unit(), now))
                : catalog.declaredHere().contains(catalog.tables(family.name()));
        if (inUse && !periods.contains(next)) {
            findings.warning(
                    "future-tables",
                    family.name(),
                    "It has no tables for " + next
                            + " yet. The first write then will have to wait for them, or will fail.",
                    "They are made within ten minutes if the account has CREATE; the log says what stops that."
                            + " With tiered.ddl=validate, export the SQL and run it.");
        }
    }

    private void checkIndexes(List<Database> reachable, List<Family> families, Findings findings) {

        for (Family index : families) {
            Derivation derivation = index.stored().derivation();
            if (derivation != null) {
                findings.attempt("its use", index.name(), () -> checkDeclared(index, findings));
                families.stream()
                        .filter(content -> content.name().equals(derivation.content()))
                        .filter(content -> isOn(reachable, content) && isOn(reachable, index))
                        .forEach(content -> findings.attempt(
                                "index against content",
                                index.name(),
                                () -> new IndexCheck(catalog, index, content).run(findings)));
            }
        }
    }

    private void checkDeclared(Family index, Findings findings) {
        if (!instances.anyDeclares(index.name())) {
            findings.info(
                    "index-undeclared",
                    index.name(),
                    "No running instance declares this index, but the Databus still keeps its "
                            + Findings.number(index.tables().size()) + " tables right.",
                    "Declare it again if queries could use it. Otherwise it costs only space and the Databus's time.");
        }
    }

    private static boolean isOn(List<Database> databases, Family family) {
        return family.tables().stream().map(Table::database).allMatch(databases::contains);
    }
}
