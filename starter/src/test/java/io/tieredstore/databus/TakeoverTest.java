package io.tieredstore.databus;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.annotation.Sharded;
import io.tieredstore.fleet.Fleet;
import io.tieredstore.fleet.Key;
import io.tieredstore.fleet.Tiering;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.routing.Routing;
import io.tieredstore.routing.TableName;
import io.tieredstore.support.Closer;
import io.tieredstore.testing.ChildInstance;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.Signals;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.data.annotation.Id;

/** A leader that dies, stalls, leaves or is cut off is replaced, and no change is missed. */
class TakeoverTest {

    @Sharded(shards = 1024)
    record Wide(@Id Long id, String text) {}

    interface Wides extends TieredRepository<Wide, Long> {}

    /** An instance in a JVM of its own, which ends when its input does. */
    static final class Other {
        public static void main(String[] arguments) throws IOException {
            ChildInstance.run(Instance.of(Wides.class), arguments);
        }
    }

    private static final long ID = 1;
    private static final Duration LIMIT = Duration.ofSeconds(5);

    @AutoClose
    private final Closer closer = new Closer();

    private final TestDatabase database = Servers.database();

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void leaderKilledPausedOrShutDown_at1024Tables_isReplacedWithinFiveSeconds(@TempDir Path logs) throws Exception {
        // So long that only an invalidation can end a cached value.
        Instance.Builder application = Instance.on(database, Wides.class)
                .with("tiered.max-staleness", "5m")
                .with("spring.data.redis.port", Servers.redis().port());
        Process other = ChildInstance.start(Other.class, application, logs.resolve("other.log"));
        closer.add(other::destroyForcibly);
        eventually().atMost(Duration.ofMinutes(2)).ignoreExceptions().until(() -> !holder().isEmpty());
        String others = holder();
        Instance first = closer.add(application.startProven());
        first.get(Wides.class).save(new Wide(ID, "first"));

        Duration paused = timeUntilSeen(first, () -> Signals.pause(other.pid()));
        Signals.resume(other.pid());

        // The other JVM is the only one waiting.
        first.close();
        eventually().atMost(Duration.ofSeconds(2)).until(() -> holder().equals(others));
        Instance second = closer.add(application.startProven());
        Duration killed = timeUntilSeen(second, other::destroyForcibly);

        Instance third = closer.add(application.startProven());
        Duration shutDown = timeUntilSeen(third, second::close);

        System.out.printf(
                "Takeover at 1,024 tables: paused %d ms, killed %d ms, shut down %d ms%n",
                paused.toMillis(), killed.toMillis(), shutDown.toMillis());
        assertThat(List.of(paused, killed, shutDown))
                .allSatisfy(time -> assertThat(time).isLessThan(LIMIT));
        assertThat(third.measure("tiered.databus.gaps")).isZero();
    }

    /** From the fault until the survivor reads a change that was made right after it. */
    private Duration timeUntilSeen(Instance survivor, Runnable fault) {
        Wides wides = survivor.get(Wides.class);
        eventually()
                .until(() ->
                        survivor.tiersDuring("wide", () -> wides.findById(ID)).equals(List.of("local")));
        assertThat(survivor.isLeader()).isFalse();
        String text = UUID.randomUUID().toString();

        long start = System.nanoTime();
        fault.run();
        database.sql().update("UPDATE " + new TableName("wide", Routing.shardOf(ID, 1024), 0) + " SET text = ?", text);
        eventually()
                .until(() -> survivor.isLeader()
                        && wides.findById(ID).orElseThrow().text().equals(text));
        return Duration.ofNanos(System.nanoTime() - start);
    }

    private String holder() {
        return database.sql()
                .queryForObject("SELECT holder FROM tiered_lease WHERE name = 'databus:default'", String.class);
    }

    @Test
    void leaderAloneCutOffFromRedis_givesWay() {
        Fleet fleet = closer.add(new Fleet(database));
        Fleet.Member leader = fleet.join();
        Fleet.Member other = fleet.join();
        Key key = fleet.cachedKey(Tiering.BOTH_TIERS);

        leader.redis().freeze();
        key.writeBySql("new");

        eventually()
                .atMost(Duration.ofSeconds(9))
                .until(() -> other.instance().isLeader() && key.read(other).equals("new"));
        assertThat(other.instance().isProven()).isTrue();
        leader.redis().restore();
    }

    @Test
    void leaderAloneCutOffFromItsPrimary_givesWay() {
        TestDatabase far = Servers.databaseOnSecondServer();
        TcpProxy proxy = closer.add(TcpProxy.to(far.port()));
        Instance.Builder application = Instance.of().database("a", database);
        Instance leader =
                closer.add(application.database("b", far.via(proxy.port())).start());
        eventually().until(() -> leader.measure("tiered.databus.leader") == 2);
        Instance other = closer.add(application.database("b", far).start());

        proxy.refuse();

        eventually()
                .atMost(LIMIT)
                .until(() ->
                        other.measure("tiered.databus.leader") == 1 && leader.measure("tiered.databus.leader") == 1);
    }

    @Test
    void binlogConnectionAloneFrozen_readerStartsAgain() {
        Fleet fleet = closer.add(new Fleet(database).with("tiered.max-staleness", "5m"));
        Fleet.Member leader = fleet.join();
        Key key = fleet.cachedKey(Tiering.BOTH_TIERS);
        TcpProxy.Count readers = leader.sql().count("binlog_checksum=");

        leader.sql().freezeConnectionsWith("binlog_checksum=");
        key.writeBySql("new");

        eventually().atMost(Duration.ofSeconds(9)).until(() -> key.read(leader).equals("new"));
        assertThat(readers.get()).isEqualTo(1);
        assertThat(leader.instance().measure("tiered.databus.gaps")).isZero();
    }
}
