package io.tieredstore.cache;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.devservices.LocalServer;
import io.tieredstore.fleet.Fleet;
import io.tieredstore.fleet.Key;
import io.tieredstore.fleet.Tiering;
import io.tieredstore.support.Closer;
import io.tieredstore.testing.ReplicatedRedis;
import io.tieredstore.testing.Servers;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** What holds on any Redis that fails over by itself, reached through Spring's properties with passwords and TLS. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class FailoverContract<R extends ReplicatedRedis> {

    private final Closer closer = new Closer();
    R redis;
    Fleet fleet;
    List<Fleet.Member> members;

    abstract R newRedis();

    @BeforeAll
    void start() {
        redis = closer.add(newRedis());
        fleet = closer.add(new Fleet(Servers.database(), Traffic.Scores.class, Traffic.Visits.class));
        redis.properties("spring.data.redis").forEach(fleet::with);
        fleet.with("tiered.counters.timeout", "30s");
        members = List.of(fleet.join(), fleet.join());
    }

    // A replica that the last test has restarted is safe to promote only once the instances know of it.
    @BeforeEach
    void awaitReplicas() {
        int replicas = redis.replicasOf(redis.primaryOf("any")).size();
        eventually()
                .until(() -> members.stream()
                        .allMatch(member -> member.instance().measure("tiered.redis.replicas") == replicas));
    }

    @AfterAll
    void stop() {
        closer.close();
    }

    String nameOf(Key key) {
        return Internals.names(members.get(0), Tiering.REDIS_ONLY.entity()).prefix() + key.id();
    }

    @Test
    void laggingReplicaPromoted_itsDeletedEntriesStayDead() {
        Key key = fleet.cachedKey(Tiering.REDIS_ONLY);
        String name = nameOf(key);
        LocalServer old = redis.primaryOf(name);
        // A write of its own gives this connection something to wait for.
        redis.on(
                old,
                commands -> commands.pexpire(name, 600_000)
                        && commands.waitForReplication(redis.replicasOf(old).size(), 5000) > 0);
        Runnable mend = redis.cutReplicasOf(old);
        key.writeBySql("new");
        fleet.settle();
        List<LocalServer> replicas = redis.replicasOf(old);
        assertThat(replicas)
                .isNotEmpty()
                .allMatch(replica ->
                        redis.on(replica, commands -> commands.keys(name)).size() == 1);

        old.kill();
        mend.run();

        eventually().until(() -> {
            members.forEach(member -> assertThat(key.read(member)).isEqualTo("new"));
            return replicas.stream().anyMatch(redis::isPrimary);
        });
        fleet.assertCached(key, Tiering.REDIS_ONLY, "new");
        redis.restart(old);
        fleet.settle();
    }

    @Test
    void primaryKilledUnderLoad_noCallFailsAndNothingIsLostOrDoubled() {
        Traffic.assertExactDuring(fleet, members, traffic -> {
            // On a cluster, notices go through the primary of the first slot.
            LocalServer old = redis.primaryOf("{06S}");
            old.kill();
            traffic.awaitProgress();
            eventually()
                    .ignoreExceptions()
                    .until(() -> !redis.primaryOf("{06S}").equals(old));
            redis.restart(old);
        });
    }

    @Test
    void rollingRestartUnderLoad_noCallFailsAndNothingIsLostOrDoubled() {
        Traffic.assertExactDuring(fleet, members, traffic -> {
            LocalServer first = redis.primaryOf("any");
            var shard = new ArrayList<>(List.of(first));
            shard.addAll(redis.replicasOf(first));
            for (LocalServer server : shard) {
                if (redis.isPrimary(server)) {
                    redis.failOver(server);
                    traffic.awaitProgress();
                }
                redis.restart(server);
                traffic.awaitProgress();
            }
        });
    }
}
