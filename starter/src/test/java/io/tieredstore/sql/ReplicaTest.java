package io.tieredstore.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.tieredstore.annotation.CacheTier;
import io.tieredstore.annotation.Cached;
import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.devservices.SqlServer;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.support.Closer;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.TestDatabase;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.data.annotation.Id;
import org.springframework.jdbc.core.JdbcTemplate;

/** One real replica, configured twice through proxies, which show where each read goes. */
class ReplicaTest {

    @Sharded
    @Cached(tier = CacheTier.NONE, local = false)
    record Plain(@Id Long id, String text) {}

    interface Plains extends TieredRepository<Plain, Long> {}

    @Sharded
    @IndexContent(owner = "owner")
    record Hot(@Id Long id, long owner, String text) {}

    interface Hots extends TieredRepository<Hot, Long> {
        long countByOwner(long owner);
    }

    private static final Closer CLOSER = new Closer();

    private static TestDatabase primary;
    private static JdbcTemplate replica;
    private static TcpProxy first;
    private static TcpProxy second;
    private static Instance instance;

    private final Plains plains = instance.get(Plains.class);
    private final Hots hots = instance.get(Hots.class);

    @BeforeAll
    static void start() {
        Servers.required("MYSQLD");
        CompletableFuture<SqlServer> starting = CompletableFuture.supplyAsync(Servers::newSql);
        primary = Servers.databaseOn(CLOSER.add(Servers.newSql()));
        SqlServer copy = CLOSER.add(starting.join());
        replica = new TestDatabase(copy, "mysql", copy.port()).sql();
        replica.execute("CHANGE REPLICATION SOURCE TO SOURCE_HOST='127.0.0.1', SOURCE_PORT=" + primary.port()
                + ", SOURCE_USER='root', SOURCE_AUTO_POSITION=1, GET_SOURCE_PUBLIC_KEY=1");
        replica.execute("START REPLICA");
        first = CLOSER.add(TcpProxy.to(copy.port()));
        second = CLOSER.add(TcpProxy.to(copy.port()));
        instance = CLOSER.add(Instance.of(Plains.class, Hots.class)
                .database("main", primary)
                .with(
                        "tiered.databases.main.replicas",
                        primary.via(first.port()).url() + ","
                                + primary.via(second.port()).url())
                .with("tiered.max-staleness", "2s")
                .startProven());
    }

    @AfterAll
    static void stop() {
        CLOSER.close();
    }

    @BeforeEach
    void replicate() {
        replica.execute("START REPLICA");
        first.restore();
        Instance.eventually().until(() -> replicasInUse() == 2);
    }

    private static double replicasInUse() {
        return instance.get(MeterRegistry.class).get("tiered.replica.used").gauges().stream()
                .mapToDouble(Gauge::value)
                .sum();
    }

    private static List<Integer> readsOnReplicas(String table, Runnable reads) {
        List<TcpProxy.Count> counts = List.of(first.count("SELECT", table), second.count("SELECT", table));
        reads.run();
        return counts.stream().map(TcpProxy.Count::get).toList();
    }

    private Plain replicated() {
        Plain saved = plains.save(new Plain(null, "old"));
        Instance.eventually()
                .until(() -> readsOnReplicas(
                                "plain_",
                                () -> IntStream.range(0, 10)
                                        .forEach(i -> assertThat(plains.findById(saved.id()))
                                                .contains(saved)))
                        .equals(List.of(5, 5)));
        return saved;
    }

    @Test
    void pausedReplication_ownWriteIsRead_andTheReplicaIsDropped() {
        Plain mine = replicated();
        Plain theirs = replicated();
        replica.execute("STOP REPLICA SQL_THREAD");

        plains.save(new Plain(mine.id(), "new"));
        primary.sql().update("UPDATE plain_0000 SET text = 'new' WHERE id = ?", theirs.id());

        assertThat(plains.findById(mine.id()).orElseThrow().text()).isEqualTo("new");
        assertThat(plains.scan().filter(plain -> plain.id().equals(mine.id())).map(Plain::text))
                .containsExactly("new");
        Instance.eventually()
                .atMost(Duration.ofMillis(2500))
                .until(() -> plains.findById(theirs.id()).orElseThrow().text().equals("new"));
        assertThat(replicasInUse()).isZero();
    }

    @Test
    void pausedReplication_cachesNeverFillFromTheReplica() {
        long id = hots.saveAll(Collections.nCopies(60, new Hot(null, 1, "old")))
                .get(0)
                .id();
        Instance.eventually()
                .until(() -> readsOnReplicas(
                                "hot_by_owner",
                                () -> assertThat(hots.countByOwner(1)).isEqualTo(60))
                        .contains(1));
        replica.execute("STOP REPLICA SQL_THREAD");

        assertThat(readsOnReplicas("`hot_", () -> {
                    primary.sql().update("UPDATE hot_0000 SET text = 'new' WHERE id = ?", id);
                    assertThat(hots.findById(id).orElseThrow().text()).isEqualTo("new");
                    hots.save(new Hot(null, 1, "more"));
                    assertThat(hots.countByOwner(1)).isEqualTo(61);
                }))
                .containsOnly(0);
    }

    @Test
    void replicaFrozen_holdsNoReadForLong() {
        Plain saved = replicated();
        first.freeze();
        long start = System.nanoTime();

        IntStream.range(0, 4)
                .forEach(i -> assertThat(plains.findById(saved.id())).contains(saved));

        assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(8));
    }

    @Test
    void replicaDown_failsNoRead() {
        Plain saved = replicated();

        first.refuse();

        IntStream.range(0, 10)
                .forEach(i -> assertThat(plains.findById(saved.id())).contains(saved));
        assertThat(readsOnReplicas("plain_", () -> IntStream.range(0, 10).forEach(i -> plains.findById(saved.id()))))
                .containsExactly(0, 10);
    }
}
