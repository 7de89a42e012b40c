package io.tieredstore.ops;

import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.cache.Caches;
import io.tieredstore.cache.LocalCacheSize;
import io.tieredstore.catalog.AuditTrail;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.EntityMode;
import io.tieredstore.listener.Listeners;
import io.tieredstore.listener.ParkedChange;
import io.tieredstore.monitor.Activity;
import io.tieredstore.monitor.Monitor;
import io.tieredstore.monitor.SlowMethod;
import io.tieredstore.ops.inspection.InspectionReport;
import io.tieredstore.ops.inspection.Inspector;
import io.tieredstore.ops.job.Jobs;
import io.tieredstore.ops.job.Stores;
import io.tieredstore.ops.job.Targets;
import io.tieredstore.ops.schema.MissingSql;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.util.Assert;

/**
 * Operates the whole store, from any instance. A request that cannot be met throws
 * {@link InvalidDataAccessApiUsageException} before anything changes.
 */
public final class TieredOperations {

    private static final int MAX_AUDIT_ENTRIES = 1000;

    private final Catalog catalog;
    private final Caches caches;
    private final Stores stores;
    private final Jobs jobs;
    private final Monitor monitor;
    private final Inspector inspector;
    private final Listeners listeners;
    private final String actor;

    public TieredOperations(
            Catalog catalog,
            Caches caches,
            Stores stores,
            Automation automation,
            Monitor monitor,
            Inspector inspector,
            Listeners listeners) {
        this.catalog = catalog;
        this.caches = caches;
        this.stores = stores;
        this.jobs = automation.jobs();
        this.monitor = monitor;
        this.inspector = inspector;
        this.listeners = listeners;
        this.actor = "application";
    }

    private TieredOperations(TieredOperations same, String actor) {
        this.catalog = same.catalog;
        this.caches = same.caches;
        this.stores = same.stores;
        this.jobs = same.jobs;
        this.monitor = same.monitor;
        this.inspector = same.inspector;
        this.listeners = same.listeners;
        this.actor = actor;
    }

    /** The same operations, with this name in the audit trail. */
    public TieredOperations as(String actor) {
        Assert.notNull(actor, "The actor must not be null");
        return new TieredOperations(this, actor);
    }

    /** A dry run. */
    public Plan plan(Task task) {
        return jobs.plan(task);
    }

    /** Queues a job at 10,000 rows a second. One that could lose data waits for {@link #approve}. */
    public Job start(Task task) {
        return start(task, Jobs.DEFAULT_ROWS_PER_SECOND);
    }

    public Job start(Task task, int rowsPerSecond) {
        return jobs.start(task, rowsPerSecond, actor);
    }

    public Job job(long id) {
        return jobs.get(id);
    }

    /** All open jobs and the last 50 that have ended, newest first. */
    public List<Job> jobs() {
        return jobs.latest();
    }

    public Job approve(long id) {
        return jobs.approve(id, actor);
    }

    /** Rejects a proposal, or stops a job. Tables that it has finished stay as they are. */
    public Job cancel(long id) {
        return jobs.cancel(id, actor);
    }

    public Job throttle(long id, int rowsPerSecond) {
        return jobs.throttle(id, rowsPerSecond, actor);
    }

    /** Newest first, and 1,000 at most. */
    public List<AuditTrail.Entry> auditTrail(int limit) {
        return new AuditTrail(catalog).latest(Math.max(0, Math.min(limit, MAX_AUDIT_ENTRIES)));
    }

    public List<EntityMap> shardMap() {
        return new StoreMap(catalog, caches).all();
    }

    public Location locate(String entity, Object id) {
        Assert.notNull(id, "The id must not be null");
        return new StoreMap(catalog, caches).locate(entity, id.toString());
    }

    /** Newest first. */
    public List<DroppedEntry> dropped() {
        return new StoreMap(catalog, caches).dropped();
    }

    /** Gives the future periods of an entity, and of its indexes that have as many shards, another count. */
    public void reshard(String entity, int shards) {
        Resharding.apply(catalog, entity, shards);
        note("Gave the future periods of '" + entity + "' " + shards + " shards");
    }

    /** The fewest shards that keep tables under 30 million rows. {@code years} counts only without periods. */
    public Capacity capacity(long rowsPerYear, ShardPeriod period, int years) {
        return Capacity.plan(rowsPerYear, period, years);
    }

    /** For each database, the DDL for the tables of that time and the columns that it lacks. */
    public Map<String, String> missingSql(Instant from, Instant to) {
        return MissingSql.between(catalog, from, to);
    }

    /** Takes effect here at once, and on the other instances within a second. It outlasts restarts. */
    public void degrade(String entity, EntityMode mode) {
        Assert.notNull(mode, "The mode must not be null");
        if (entity == null || !modes().containsKey(entity)) {
            throw Targets.refusal(
                    "No entity is named " + Targets.shown(entity) + ".", "Use one of " + modes().keySet() + ".");
        }
        catalog.setMode(entity, mode);
        note("Set '" + entity + "' to " + mode);
    }

    /** The mode of every entity, stream and filter. */
    public Map<String, EntityMode> modes() {
        var modes = new TreeMap<>(catalog.refresh().modes());
        stores.names().forEach(name -> modes.putIfAbsent(name, EntityMode.NORMAL));
        return modes;
    }

    public LocalCacheSize localCacheSize() {
        return caches.budget().size();
    }

    /** Sets the limit of the local caches on every instance within a second, or with null leaves it to their properties. */
    public void resizeLocalCache(@Nullable Long bytes) {
        caches.budget().resize(bytes);
        note(
                bytes == null
                        ? "Left the local caches' size to the properties"
                        : "Limited the local caches to " + bytes + " bytes");
    }

    /** This instance's reads by tier, Databus lag, pools and refusals. */
    public Activity activity() {
        return monitor.activity();
    }

    /** This instance's, by repository method, costliest first. */
    public List<SlowMethod> slowQueries() {
        return monitor.slowQueries();
    }

    /** Inspects the store now, and leaves the report for every instance to see. */
    public InspectionReport inspect() {
        return inspector.inspect();
    }

    /** Whichever instance made it, on schedule or on demand. */
    public Optional<InspectionReport> latestInspection() {
        return inspector.latest();
    }

    /** Has an index compared with all of its content and mended, in the background. Queries go on meanwhile. */
    public void rebuildIndex(String index) {
        inspector.rebuildIndex(index);
        note("Asked for a rebuild of index '" + index + "'");
    }

    /** The listeners and flows, by name. */
    public Map<String, Listeners.Status> listeners() {
        var all = new TreeMap<String, Listeners.Status>();
        listeners.names().forEach(name -> all.put(name, listeners.status(name)));
        return all;
    }

    /** See {@link Listeners#parked}. */
    public List<ParkedChange> parked(String listener, int limit) {
        return listeners.parked(listener, limit);
    }

    /** {@link Listeners#replay}, noted in the audit trail. */
    public void replay(String listener) {
        listeners.replay(listener);
        note("Asked for a replay to '" + listener + "'");
    }

    /** {@link Listeners#backfill}, noted in the audit trail. */
    public void backfill(String listener) {
        listeners.backfill(listener);
        note("Asked for a backfill of '" + listener + "'");
    }

    /** {@link Listeners#discard}, noted in the audit trail. */
    public int discard(String listener, @Nullable Object id) {
        int discarded = listeners.discard(listener, id);
        note("Discarded " + discarded + " parked "
                + (id == null ? "gaps" : "changes of " + Targets.shown(id.toString())) + " for '" + listener + "'");
        return discarded;
    }

    /** The fleet's memcached servers as host:port. */
    public List<String> memcachedServers() {
        return caches.memcachedServers();
    }

    /** All instances follow within a second. Only the keys that move are lost. */
    public void setMemcachedServers(List<String> servers) {
        caches.setMemcachedServers(servers);
        note("Set the memcached servers to " + servers);
    }

    private void note(String action) {
        new AuditTrail(catalog).note(actor, action);
    }
}
