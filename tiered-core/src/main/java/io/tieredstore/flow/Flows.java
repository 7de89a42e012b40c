package io.tieredstore.flow;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.Election;
import io.tieredstore.counter.EntityCounters;
import io.tieredstore.entity.EntityStore;
import io.tieredstore.entity.Store;
import io.tieredstore.hbase.HBaseConnection;
import io.tieredstore.listener.Listener;
import io.tieredstore.listener.Subscriptions;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.redis.DurableRedis;
import io.tieredstore.redis.RedisLink;
import io.tieredstore.support.Closer;
import io.tieredstore.support.TieredConfigurationException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.util.function.SingletonSupplier;

/** Sets up the flows that the properties ask for. Those from MySQL are listeners. */
public final class Flows implements CounterFlows, AutoCloseable {

    private static final int ROWS_PER_WRITE = 500;

    // A copy's store that is down fails every change alike. Waiting for it is better than parking them all.
    private static final int FOR_EVER = Integer.MAX_VALUE;

    private final Catalog catalog;
    private final Subscriptions subscriptions;
    private final HBaseConnection hbase;
    private final Supplier<RedisLink> redis;
    private final Supplier<DurableRedis> durableRedis;
    private final Closer closer = new Closer();
    private final List<String> prefixes = new ArrayList<>();
    private final Map<String, CounterMirror> counterMirrors = new ConcurrentHashMap<>();

    public Flows(
            Catalog catalog,
            Subscriptions subscriptions,
            LettuceConnectionFactory redis,
            Supplier<DurableRedis> durableRedis,
            HBaseConnection hbase) {
        this.catalog = catalog;
        this.subscriptions = subscriptions;
        this.hbase = hbase;
        this.durableRedis = durableRedis;
        this.redis = SingletonSupplier.of(() -> closer.add(new RedisLink(redis, RedisMirror.TIMEOUT)));
    }

    public void add(FlowSettings flow, Store<?> store) {
        EntityCounters<?> counters = store.counters();
        if (flow.to() == FlowSettings.Target.MYSQL && counters != null) {
            var mirror = new CounterMirror(flow.name(), store, counters, catalog, durableRedis.get());
            counterMirrors.put(flow.name(), mirror);
            closer.add(new Election(
                    catalog,
                    "flow:" + flow.name(),
                    (election, state) -> new CounterPasses(flow, () -> mirror.pass(election::isSure))));
        } else if (flow.to() != FlowSettings.Target.MYSQL && store instanceof EntityStore<?> rows) {
            subscriptions.add(listenerFor(flow, rows.entity()));
        } else {
            throw new TieredConfigurationException(
                    "Flow '" + flow.name() + "' has nothing of '" + store.name() + "' to copy.",
                    "A flow to mysql needs an entity with @Counter fields, and the others a @Sharded one.");
        }
    }

    private Listener<?> listenerFor(FlowSettings flow, ShardedEntity<?> entity) {
        Mirror sink = flow.to() == FlowSettings.Target.HBASE
                ? new HBaseMirror(
                        entity, catalog, hbase.table("flow." + flow.name(), "Flow '" + flow.name() + "'", null))
                : new RedisMirror(
                        entity, catalog, redis.get(), claimPrefix(flow), flow.to() == FlowSettings.Target.REDIS_JSON);
        return new Listener<>(flow.name(), entity, row -> row, sink, ROWS_PER_WRITE, FOR_EVER, true);
    }

    private String claimPrefix(FlowSettings flow) {
        String prefix = flow.keyPrefix();
        if (prefixes.stream().anyMatch(other -> other.startsWith(prefix) || prefix.startsWith(other))) {
            throw new TieredConfigurationException(
                    "The keys of flow '" + flow.name() + "' overlap with another flow's.",
                    "Give each a prefix that is not the start of another.");
        }
        prefixes.add(prefix);
        return prefix;
    }

    @Override
    public long restore(String flow) {
        CounterMirror mirror = counterMirrors.get(flow);
        if (mirror == null) {
            throw new InvalidDataAccessApiUsageException(
                    "No flow to mysql has that name. Use one of " + new TreeSet<>(counterMirrors.keySet()) + ".");
        }
        return mirror.restore();
    }

    @Override
    public void close() {
        closer.close();
    }
}
