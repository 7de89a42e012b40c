package io.tieredstore.cache;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.annotation.Sharded;
import io.tieredstore.devservices.LocalServer;
import io.tieredstore.engine.Engine;
import io.tieredstore.redis.RedisLink;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.RedisAdmin;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.data.annotation.Id;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Ways of running one Redis that look harmless. */
class RedisSettingsTest {

    @Sharded
    record Note(@Id Long id, String text) {}

    interface Notes extends TieredRepository<Note, Long> {}

    @Test
    void instances_onDifferentDatabaseNumbers_keepTheBound() {
        Instance.Builder application =
                Instance.on(Servers.database(), Notes.class).with("tiered.max-staleness", "2s");
        try (Instance leader = application.startProven();
                Instance other =
                        application.with("spring.data.redis.database", 1).start()) {
            leader.get(Notes.class).save(new Note(1L, "old"));
            eventually().until(() -> other.measure("tiered.cache.proof.age") < 1);
            eventually()
                    .during(Duration.ofMillis(300))
                    .until(() -> other.get(Notes.class).findById(1L).isPresent());

            leader.get(Notes.class).save(new Note(1L, "new"));

            eventually()
                    .atMost(Duration.ofSeconds(3))
                    .until(() -> other.get(Notes.class).findById(1L).equals(Optional.of(new Note(1L, "new"))));
        }
    }

    @Test
    void counters_onAFrozenSingleRedis_failWithinASecondAndShowInHealth() {
        try (TcpProxy proxy = TcpProxy.to(Servers.redis().port());
                Instance instance = Instance.on(Servers.database(), Traffic.Scores.class)
                        .withoutDatabus()
                        .with("spring.data.redis.port", proxy.port())
                        .start()) {
            Traffic.Scores scores = instance.get(Traffic.Scores.class);
            assertThat(scores.incrementPoints(1L)).isEqualTo(1);
            proxy.freeze();

            List<Long> longest = Threads.together(
                    4,
                    thread -> IntStream.range(0, 5)
                            .mapToLong(call -> {
                                long start = System.nanoTime();
                                assertThatThrownBy(() -> scores.incrementPoints(2L))
                                        .isInstanceOf(DataAccessException.class);
                                return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
                            })
                            .max()
                            .orElseThrow());

            assertThat(longest).allMatch(millis -> millis < 1000);
            assertThat(instance.get(Engine.class)
                            .monitor()
                            .health(Duration.ofSeconds(1))
                            .countersDown())
                    .isTrue();
            proxy.restore();
            eventually().ignoreExceptions().until(() -> scores.findById(1L).isPresent());
        }
    }

    @Test
    void increment_whileANewReplicaLoadsOrTooFewAreConnected_waitsOnlyAsLongAsItMust() {
        Servers.required("REDISSERVER");
        try (LocalServer primary = Servers.newRedis("--repl-diskless-sync-delay", "0");
                LocalServer replica = Servers.newRedis(
                        "--key-load-delay", "1000", "--loading-process-events-interval-bytes", "1024");
                Instance instance = Instance.on(Servers.database(), Traffic.Scores.class)
                        .withoutDatabus()
                        .with("spring.data.redis.port", primary.port())
                        .with("tiered.counters.timeout", "1s")
                        .start()) {
            Traffic.Scores scores = instance.get(Traffic.Scores.class);
            RedisAdmin.on(
                    primary,
                    redis -> redis.mset(
                            IntStream.range(0, 20_000).boxed().collect(Collectors.toMap(i -> "k" + i, i -> "v" + i))));
            RedisAdmin.on(replica, redis -> redis.replicaof("127.0.0.1", primary.port()));
            eventually()
                    .until(() -> RedisAdmin.on(primary, redis -> redis.info("replication"))
                            .contains("state=online,offset=0"));

            // Long enough for the instance to have seen the replica.
            eventually().during(Duration.ofMillis(1500)).until(() -> scores.incrementPoints(1L) > 0);

            replica.kill();
            RedisAdmin.on(primary, redis -> redis.configSet("min-replicas-to-write", "2"));
            assertThatThrownBy(() -> scores.incrementPoints(2L))
                    .isInstanceOf(TransientDataAccessResourceException.class);
            RedisAdmin.on(primary, redis -> redis.configSet("min-replicas-to-write", "0"));
            assertThat(scores.incrementPoints(2L)).isEqualTo(1);
        }
    }

    @Test
    void singleRedis_thatHasBecomeAReplica_isConnectedToAtTheRetryPace() {
        Servers.required("REDISSERVER");
        try (LocalServer primary = Servers.newRedis();
                LocalServer demoted = Servers.newRedis();
                TcpProxy proxy = TcpProxy.to(demoted.port());
                RedisLink link = linkTo(proxy.port())) {
            eventually().until(() -> link.session(0) != null);
            RedisAdmin.on(demoted, redis -> redis.replicaof("127.0.0.1", primary.port()));
            eventually().until(() -> link.session(0) == null);

            long start = System.nanoTime();
            TcpProxy.Count connections = proxy.count("HELLO");
            eventually().pollInterval(Duration.ofMillis(10)).until(() -> connections.get() > 6);

            assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(6 * 140));
        }
    }

    private static RedisLink linkTo(int port) {
        return new RedisLink(new LettuceConnectionFactory("127.0.0.1", port), Duration.ofSeconds(1));
    }
}
