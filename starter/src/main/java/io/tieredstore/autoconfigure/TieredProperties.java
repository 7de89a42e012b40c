package io.tieredstore.autoconfigure;

import io.tieredstore.annotation.CacheTier;
import io.tieredstore.flow.FlowSettings;
import io.tieredstore.hbase.HBaseSettings;
import io.tieredstore.stream.StoreKind;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The {@code tiered.*} properties.
 *
 * @param databases Databases by name. Without any, spring.datasource is the only one, and is named "default".
 * @param entities Settings for each entity, by its name.
 * @param maxStaleness How long after a change any instance may still read the old value, whatever fails.
 * @param localCacheSize Heap for all local caches together. By default a tenth of the maximum.
 */
@ConfigurationProperties("tiered")
public record TieredProperties(
        @DefaultValue Map<String, DatabaseProperties> databases,
        @DefaultValue Map<String, EntityProperties> entities,
        @DefaultValue("10s") Duration maxStaleness,
        @Nullable DataSize localCacheSize,
        @DefaultValue MemcachedProperties memcached,
        @DefaultValue CounterProperties counters,
        @DefaultValue HBaseProperties hbase,
        @DefaultValue DatabusProperties databus,
        @DefaultValue IdProperties ids) {

    /**
     * One database.
     *
     * @param url JDBC URL of the primary.
     * @param username Account name.
     * @param password Account password.
     * @param poolSize Most connections for reads and writes outside transactions.
     * @param replicas JDBC URLs of its replicas, which take the same account.
     */
    public record DatabaseProperties(
            @Nullable String url,
            @Nullable String username,
            @Nullable String password,
            @Nullable Integer poolSize,
            @DefaultValue List<String> replicas) {

        @Override
        public String toString() {
            return "DatabaseProperties[username=" + username + "]";
        }
    }

    /**
     * One entity.
     *
     * @param databases Databases that its shards are spread over. By default all.
     * @param indexDatabases Databases that its indexes are spread over. By default its own.
     * @param store Where a stream is kept. By default where it has been, and in MySQL if it is new.
     */
    public record EntityProperties(
            @DefaultValue List<String> databases,
            @DefaultValue List<String> indexDatabases,
            @Nullable StoreKind store,
            @DefaultValue CacheProperties cache) {}

    /**
     * Overrides an entity's Cached annotation.
     *
     * @param tier Cache that all instances share.
     * @param local Whether each instance also keeps entries in its heap.
     * @param ttl Longest life of an entry.
     */
    public record CacheProperties(
            @Nullable CacheTier tier,
            @Nullable Boolean local,
            @Nullable Duration ttl) {}

    /**
     * The memcached tier.
     *
     * @param servers Servers as host:port. A changed value replaces the list of the whole fleet.
     */
    public record MemcachedProperties(@DefaultValue List<String> servers) {}

    /**
     * Counters and membership.
     *
     * @param timeout How long a call is tried. By default 5s, and under 1s while a single Redis does not answer.
     * @param replicas Replicas that must have a change before it is acknowledged. By default all that are in step.
     */
    public record CounterProperties(
            @DefaultValue RedisProperties redis,
            @Nullable Duration timeout,
            @Nullable Integer replicas) {}

    /**
     * A Redis of their own for counters and membership. Without url, sentinel or cluster, spring.data.redis is used.
     *
     * @param url Its redis://, rediss:// or redis-sentinel:// URL.
     * @param username Account name, unless the URL has one.
     * @param password Account password, unless the URL has one.
     */
    public record RedisProperties(
            @Nullable String url,
            @Nullable String username,
            @Nullable String password,
            @DefaultValue SentinelProperties sentinel,
            @DefaultValue ClusterProperties cluster,
            @DefaultValue SslProperties ssl) {

        @Override
        public String toString() {
            return "RedisProperties[username=" + username + "]";
        }
    }

    /**
     * The sentinels that name a Redis.
     *
     * @param master Name of the primary.
     * @param nodes Sentinels as host:port.
     * @param username Account name on the sentinels.
     * @param password Account password on the sentinels.
     */
    public record SentinelProperties(
            @Nullable String master,
            @DefaultValue List<String> nodes,
            @Nullable String username,
            @Nullable String password) {

        @Override
        public String toString() {
            return "SentinelProperties[master=" + master + "]";
        }
    }

    /**
     * A Redis Cluster.
     *
     * @param nodes Some of its nodes as host:port.
     */
    public record ClusterProperties(@DefaultValue List<String> nodes) {}

    /**
     * TLS for a Redis.
     *
     * @param enabled Whether to use TLS. A bundle or a rediss:// URL turns it on too.
     * @param bundle Name of the SSL bundle. By default that of spring.data.redis.
     */
    public record SslProperties(
            @DefaultValue("false") boolean enabled,
            @Nullable String bundle) {}

    /**
     * HBase, which needs the dependency tiered-hbase.
     *
     * @param quorum ZooKeeper servers as host:port.
     * @param namespace Namespace of this application's tables.
     * @param regions Regions that a new table starts with.
     * @param compression Compression of new tables: NONE, GZ, SNAPPY, LZ4 or ZSTD.
     * @param timeout Longest wait for one read or write.
     * @param client Properties for the HBase client, which override all others.
     */
    public record HBaseProperties(
            @DefaultValue List<String> quorum,
            @DefaultValue("default") String namespace,
            @DefaultValue("16") int regions,
            @DefaultValue("SNAPPY") String compression,
            @DefaultValue("15s") Duration timeout,
            @DefaultValue Map<String, String> client) {

        HBaseSettings settings() {
            return new HBaseSettings(quorum, namespace, regions, compression.toUpperCase(Locale.ROOT), timeout, client);
        }

        @Override
        public String toString() {
            return "HBaseProperties[quorum=" + quorum + "]";
        }
    }

    /**
     * The binlog reader.
     *
     * @param enabled Whether to follow the binlog. Without it, nothing is cached for longer than max-staleness.
     * @param flows Copies to keep elsewhere, by name.
     */
    public record DatabusProperties(
            @DefaultValue("true") boolean enabled,
            @DefaultValue Map<String, FlowProperties> flows) {}

    /**
     * One flow.
     *
     * @param entity Name of the entity to copy.
     * @param to Where the copy is kept.
     * @param prefix Start of the copy's keys in Redis.
     * @param interval Least pause between two passes over counters.
     */
    public record FlowProperties(
            @Nullable String entity,
            FlowSettings.@Nullable Target to,
            @Nullable String prefix,
            @DefaultValue("10s") Duration interval) {}

    /**
     * The layout of ids, which cannot change once the store exists.
     *
     * @param epoch Time of id 0.
     * @param flagBits Bits for the business flag.
     * @param workerBits Bits for the worker.
     * @param sequenceBits Bits for the sequence within a millisecond.
     */
    public record IdProperties(
            @DefaultValue("2000-01-01T00:00:00Z") Instant epoch,
            @DefaultValue("4") int flagBits,
            @DefaultValue("8") int workerBits,
            @DefaultValue("10") int sequenceBits) {}
}
