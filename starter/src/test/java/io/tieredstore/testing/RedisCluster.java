package io.tieredstore.testing;

import static io.tieredstore.testing.Instance.eventually;

import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.models.partitions.ClusterPartitionParser;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode.NodeFlag;
import io.lettuce.core.protocol.CommandType;
import io.tieredstore.devservices.LocalServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;
import org.springframework.util.StringUtils;

/** Three primaries that share the slots, each with a replica or none. */
public final class RedisCluster extends ReplicatedRedis {

    private static final int SLOTS = 16384;
    private static final int PRIMARIES = 3;

    public RedisCluster(boolean withReplicas) {
        int firstBus = freePort();
        for (int i = 0; i < (withReplicas ? 2 : 1) * PRIMARIES; i++) {
            String settings = "--cluster-enabled yes --tls-cluster yes --cluster-node-timeout 1500"
                    + " --cluster-require-full-coverage no --cluster-replica-validity-factor 0"
                    + " --cluster-allow-replica-migration no --cluster-port " + (i == 0 ? firstBus : freePort());
            LocalServer node = start(settings.split(" ", -1));
            cluster(node, "SET-CONFIG-EPOCH", i + 1);
            if (i < PRIMARIES) {
                cluster(node, "ADDSLOTSRANGE", SLOTS * i / PRIMARIES, SLOTS * (i + 1) / PRIMARIES - 1);
            }
            if (i > 0) {
                cluster(node, "MEET", "127.0.0.1", tlsPort(servers().get(0)), firstBus);
            }
        }
        for (int i = PRIMARIES; i < servers().size(); i++) {
            LocalServer replica = servers().get(i);
            String primary = idOf(servers().get(i - PRIMARIES));
            eventually().ignoreExceptions().untilAsserted(() -> cluster(replica, "REPLICATE", primary));
        }
        awaitOrder();
    }

    @Override
    Map<String, String> addresses() {
        return Map.of("cluster.nodes", "127.0.0.1:" + tlsPort(servers().get(0)));
    }

    @Override
    public LocalServer primaryOf(String key) {
        int slot = SlotHash.getSlot(key);
        return servers().stream()
                .filter(this::isPrimary)
                .filter(node ->
                        ClusterPartitionParser.parse(this.<String>on(node, redis -> redis.clusterNodes())).stream()
                                .anyMatch(known -> known.is(NodeFlag.MYSELF) && known.hasSlot(slot)))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public void failOver(LocalServer primary) {
        LocalServer replica = replicasOf(primary).get(0);
        // Primaries do not vote twice in quick succession, and a refused election is not repeated.
        eventually().pollInterval(Duration.ofSeconds(1)).ignoreExceptions().until(() -> {
            if (!isPrimary(replica)) {
                cluster(replica, "FAILOVER");
            }
            return !isPrimary(primary);
        });
        awaitOrder();
    }

    @Override
    public void restart(LocalServer server) {
        server.restart();
        awaitOrder();
    }

    /** Also until every node knows every other's role, or it would not vote for a replica. */
    public void awaitOrder() {
        eventually()
                .pollInterval(Duration.ofMillis(100))
                .until(() -> isInOrder(PRIMARIES)
                        && servers().stream()
                                .allMatch(node -> on(node, redis -> {
                                    String nodes = redis.clusterNodes();
                                    return redis.clusterInfo().contains("cluster_state:ok")
                                            && !nodes.contains("fail")
                                            && StringUtils.countOccurrencesOf(nodes, "slave")
                                                    == servers().size() - PRIMARIES;
                                })));
    }

    /** Moves the slot of a key as resharding does, one key at a time, and runs {@code between} after each. */
    public void moveSlotOf(String key, LocalServer to, IntConsumer between) {
        LocalServer from = primaryOf(key);
        int slot = SlotHash.getSlot(key);
        cluster(to, "SETSLOT", slot, "IMPORTING", idOf(from));
        cluster(from, "SETSLOT", slot, "MIGRATING", idOf(to));
        for (List<String> left = keysIn(from, slot); !left.isEmpty(); left = keysIn(from, slot)) {
            RedisAdmin.run(
                    from,
                    PASSWORD,
                    CommandType.MIGRATE,
                    "127.0.0.1",
                    tlsPort(to),
                    left.get(0),
                    0,
                    5000,
                    "AUTH",
                    PASSWORD);
            between.accept(left.size() - 1);
        }
        cluster(to, "SETSLOT", slot, "NODE", idOf(to));
        cluster(from, "SETSLOT", slot, "NODE", idOf(to));
    }

    private List<String> keysIn(LocalServer node, int slot) {
        return on(node, redis -> redis.clusterGetKeysInSlot(slot, 1000));
    }

    private String idOf(LocalServer node) {
        return on(node, redis -> redis.clusterMyId());
    }

    private static void cluster(LocalServer node, Object... words) {
        RedisAdmin.run(node, PASSWORD, CommandType.CLUSTER, words);
    }
}
