package io.tieredstore.cache;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.devservices.LocalServer;
import io.tieredstore.fleet.Fleet;
import io.tieredstore.fleet.Key;
import io.tieredstore.fleet.Tiering;
import io.tieredstore.support.Closer;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.RedisAdmin;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.Threads;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.dao.TransientDataAccessResourceException;

/** A primary and a replica that the test promotes itself, so that it decides what each side has and who notices when. */
class PromotionTest {

    private final Closer closer = new Closer();
    private final LocalServer first = closer.add(Servers.newRedis("--repl-diskless-sync-delay", "0"));
    private final LocalServer second = closer.add(Servers.newRedis("--repl-diskless-sync-delay", "0"));
    private final TcpProxy replication = closer.add(TcpProxy.to(first.port()));

    @BeforeEach
    void replicate() {
        RedisAdmin.on(second, redis -> redis.replicaof("127.0.0.1", replication.port()));
        awaitReplicaOf(first);
    }

    @AfterEach
    void stop() {
        closer.close();
    }

    private static void awaitReplicaOf(LocalServer primary) {
        eventually()
                .until(() -> RedisAdmin.on(
                        primary, redis -> redis.incr("probe") > 0 && redis.waitForReplication(1, 100) == 1));
    }

    @Test
    void instancesThatSwitchAtDifferentTimes_andBack_neverReadWhatOneServerMissed() {
        Fleet fleet = closer.add(new Fleet(Servers.database()).withRedis(first).with("tiered.max-staleness", "2s"));
        Fleet.Member leader = fleet.join();
        Fleet.Member follower = fleet.join();
        Key missedBySecond = fleet.cachedKey(Tiering.REDIS_ONLY);
        Key missedByFirst = fleet.cachedKey(Tiering.REDIS_ONLY);
        awaitReplicaOf(first);
        replication.refuse();
        missedBySecond.writeBySql("new");
        fleet.settle();

        RedisAdmin.on(second, redis -> redis.replicaofNoOne());
        follower.redis().switchTo(second.port());
        eventually().until(() -> {
            assertThat(missedBySecond.read(follower)).isEqualTo("new");
            return !follower.instance().isProven() && follower.instance().measure("tiered.cache.reachable") >= 1;
        });
        leader.redis().switchTo(second.port());
        fleet.assertCached(missedBySecond, Tiering.REDIS_ONLY, "new");

        // The first server has stayed a primary, with the same identity and its old entries.
        missedByFirst.writeBySql("new");
        fleet.settle();
        List.of(leader, follower).forEach(member -> member.redis().switchTo(first.port()));
        fleet.assertCached(missedByFirst, Tiering.REDIS_ONLY, "new");
    }

    private Instance.Builder listingBoth() {
        return Instance.on(Servers.database(), Traffic.Scores.class, Traffic.Visits.class)
                .withoutDatabus()
                .with(
                        "spring.data.redis.masterreplica.nodes",
                        "127.0.0.1:" + second.port() + ",127.0.0.1:" + first.port());
    }

    @Test
    void replicaThatHasJustJoined_isWaitedFor() {
        Instance instance =
                closer.add(listingBoth().with("tiered.counters.timeout", "30s").start());
        Traffic.Scores scores = instance.get(Traffic.Scores.class);
        LocalServer third = closer.add(Servers.newRedis());
        TcpProxy joining = closer.add(TcpProxy.to(first.port()));
        assertThat(scores.incrementPoints(1L)).isEqualTo(1);
        RedisAdmin.on(third, redis -> redis.replicaof("127.0.0.1", joining.port()));
        assertThat(RedisAdmin.<Long>on(first, redis -> {
                    redis.incr("probe");
                    return redis.waitForReplication(2, 30_000);
                }))
                .isEqualTo(2);

        joining.freeze();
        var increment = Threads.start(() -> scores.incrementPoints(1L));

        eventually()
                .pollInterval(Duration.ofMillis(10))
                .until(() -> increment.isDone() || instance.measure("tiered.redis.replicas") == 2);
        assertThat(increment).isNotDone();
        joining.restore();
        assertThat(increment.join()).isEqualTo(2);
    }

    @Test
    void changesThatTheReplicaLacks_areNotAcknowledged_andCountOnceOnItsPromotion() {
        Instance instance =
                closer.add(listingBoth().with("tiered.counters.timeout", "30s").start());
        Traffic.Scores scores = instance.get(Traffic.Scores.class);
        Traffic.Visits visits = instance.get(Traffic.Visits.class);
        var visit = new Traffic.Visit(1, 1);
        assertThat(scores.incrementPoints(1L)).isEqualTo(1);
        visits.add(new Traffic.Visit(0, 0));

        replication.freeze();
        var increment = Threads.start(() -> scores.incrementPoints(1L));
        var add = Threads.start(() -> {
            visits.add(visit);
            return true;
        });
        eventually().until(() -> instance.measure("tiered.redis.resends") >= 4 || increment.isDone() || add.isDone());
        assertThat(List.of(increment.isDone(), add.isDone())).containsOnly(false);
        first.kill();
        RedisAdmin.on(second, redis -> redis.replicaofNoOne());

        assertThat(increment.join()).isEqualTo(2);
        assertThat(add.join()).isTrue();
        assertThat(scores.findById(1L)).contains(new Traffic.Score(1L, 2));
        assertThat(visits.mightContain(visit)).isTrue();
    }

    @Test
    void replicaGone_changesGoOnByDefault_andAreRefusedIfOneIsRequired() {
        Instance relaxed = closer.add(listingBoth().start());
        Instance strict = closer.add(listingBoth()
                .with("tiered.counters.replicas", 1)
                .with("tiered.counters.timeout", "500ms")
                .start());
        assertThat(strict.get(Traffic.Scores.class).incrementPoints(1L)).isEqualTo(1);

        second.kill();

        assertThat(relaxed.get(Traffic.Scores.class).incrementPoints(1L)).isEqualTo(1);
        assertThat(relaxed.measure("tiered.redis.replicas")).isZero();
        assertThatThrownBy(() -> strict.get(Traffic.Scores.class).incrementPoints(1L))
                .isInstanceOf(TransientDataAccessResourceException.class)
                .hasMessageContainingAll("were not changed", "has 0 replicas", "tiered.counters.replicas");
        assertThat(strict.get(Traffic.Scores.class).findById(1L)).contains(new Traffic.Score(1L, 1));
    }
}
