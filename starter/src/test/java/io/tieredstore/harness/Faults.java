package io.tieredstore.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.devservices.LocalServer;
import io.tieredstore.support.Waits;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.RedisAdmin;
import io.tieredstore.testing.TcpProxy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.jdbc.core.JdbcTemplate;

/** Every kind of fault. */
public final class Faults {
    private static final String SNAPSHOT = "dump.rdb";

    private Faults() {}

    /** One of each, for every server and worker that it applies to, but for {@link #updateAllBallast}. */
    public static List<Fault> all(int workers) {
        var all = new ArrayList<Fault>(List.of(
                redisBackEmpty(),
                redisBackFull(),
                redisBackOlder(),
                outOfMemory(Server.REDIS),
                outOfMemory(Server.COUNTER_REDIS),
                purgeBinlog(Server.MYSQL_A),
                purgeBinlog(Server.MYSQL_B)));
        for (Server server : Server.values()) {
            all.addAll(List.of(kill(server), pause(server), restart(server)));
            int first = all.size();
            all.addAll(List.of(
                    cut(first % workers, server),
                    freeze((first + 1) % workers, server),
                    slow(server),
                    loseReplies(server)));
        }
        for (int worker = 0; worker < workers; worker++) {
            all.addAll(List.of(
                    kill(worker),
                    pause(worker),
                    restart(worker),
                    stepClock(worker, Duration.ofSeconds(-20), false),
                    stepClock(worker, Duration.ofHours(2), false),
                    stepClock(worker, Duration.ofSeconds(-40), true)));
        }
        return all;
    }

    public static Fault kill(Server server) {
        return onProcess("kill -9", server, (process, meanwhile) -> {
            process.kill();
            meanwhile.run();
            process.restart();
        });
    }

    public static Fault pause(Server server) {
        return onProcess("pause", server, (process, meanwhile) -> pause(process.pid(), meanwhile));
    }

    /** An orderly shutdown and start. */
    public static Fault restart(Server server) {
        return onProcess("restart", server, (process, meanwhile) -> {
            ProcessHandle handle = ProcessHandle.of(process.pid()).orElseThrow();
            handle.destroy();
            Instance.eventually().atMost(Duration.ofMinutes(1)).until(() -> !handle.isAlive());
            process.restart();
        });
    }

    public static Fault kill(int worker) {
        return new Fault("kill -9", worker, (harness, meanwhile) -> {
            harness.worker(worker).kill();
            harness.worker(worker).start();
        });
    }

    public static Fault pause(int worker) {
        return new Fault(
                "pause",
                worker,
                (harness, meanwhile) -> pause(harness.worker(worker).pid(), meanwhile));
    }

    public static Fault restart(int worker) {
        return new Fault("restart", worker, (harness, meanwhile) -> {
            harness.worker(worker).stop();
            harness.worker(worker).start();
        });
    }

    /** Steps a worker's wall clock, perhaps while it is down after a kill, and later steps it back. */
    public static Fault stepClock(int worker, Duration by, boolean acrossRestart) {
        return new Fault(
                "step the clock by " + by + (acrossRestart ? " across a kill of" : " of"),
                worker,
                (harness, meanwhile) -> {
                    WorkerJvm jvm = harness.worker(worker);
                    jvm.setClock(by);
                    if (acrossRestart) {
                        jvm.kill();
                        jvm.start();
                    }
                    awaitClock(jvm, by);
                    meanwhile.run();
                    jvm.setClock(Duration.ZERO);
                    awaitClock(jvm, Duration.ZERO);
                });
    }

    private static void awaitClock(WorkerJvm jvm, Duration offset) {
        Instance.eventually()
                .alias("the clock's step")
                .pollInterval(Duration.ofMillis(100))
                .until(() -> Duration.between(Instant.now().plus(offset), jvm.call(worker -> Instant.now()))
                                .abs()
                                .toSeconds()
                        < 2);
    }

    /** Cuts one worker off from a server. */
    public static Fault cut(int worker, Server server) {
        return onLink("cut worker " + worker + " from", worker, server, TcpProxy::refuse);
    }

    public static Fault freeze(int worker, Server server) {
        return onLink("freeze worker " + worker + "'s link to", worker, server, TcpProxy::freeze);
    }

    /** Some of the delays are longer than a cache's timeout. */
    public static Fault slow(Server server) {
        return new Fault("slow the links to", server, (harness, meanwhile) -> {
            List<TcpProxy.Delay> delays = harness.topology().links(server).stream()
                    .flatMap(link -> Stream.of(
                            link.delayReplies(0.3, Duration.ofMillis(60)),
                            link.delayReplies(0.01, Duration.ofSeconds(1))))
                    .toList();
            meanwhile.run();
            delays.forEach(TcpProxy.Delay::close);
        });
    }

    /** Cuts connections after the server has carried out a change, and before its reply. */
    public static Fault loseReplies(Server server) {
        String change = switch (server) {
            case MYSQL_A, MYSQL_B -> "COMMIT";
            case REDIS -> "DEL";
            case COUNTER_REDIS -> "EVAL";
            case MEMCACHED -> "delete";
        };
        return new Fault("lose replies of", server, (harness, meanwhile) -> {
            for (int round = 0; round < 4; round++) {
                List<TcpProxy.Trap> traps = harness.topology().links(server).stream()
                        .map(link -> link.cutBeforeReplyTo(change))
                        .toList();
                Instance.eventually()
                        .alias("a request with " + change)
                        .until(() -> traps.stream().anyMatch(TcpProxy.Trap::hasCaught));
                traps.forEach(TcpProxy.Trap::release);
                Waits.pause(Duration.ofMillis(200));
            }
        });
    }

    public static Fault redisBackEmpty() {
        return onProcess("bring back empty", Server.REDIS, (redis, meanwhile) -> {
            redis.kill();
            redis.directory().resolve(SNAPSHOT).toFile().delete();
            meanwhile.run();
            redis.restart();
        });
    }

    /** The same process with all its entries, none of which was invalidated meanwhile. */
    public static Fault redisBackFull() {
        return new Fault(
                "bring back full", Server.REDIS, (harness, meanwhile) -> isolated(harness, Server.REDIS, meanwhile));
    }

    /** From a file with entries that have been invalidated since. */
    public static Fault redisBackOlder() {
        return onProcess("bring back older", Server.REDIS, (redis, meanwhile) -> {
            RedisAdmin.on(redis, commands -> commands.save());
            meanwhile.run();
            redis.restart();
        });
    }

    public static Fault outOfMemory(Server server) {
        return onProcess("leave no memory to", server, (redis, meanwhile) -> {
            RedisAdmin.on(redis, commands -> commands.configSet("maxmemory", "1"));
            meanwhile.run();
            RedisAdmin.on(redis, commands -> commands.configSet("maxmemory", "0"));
        });
    }

    /** While no worker reaches the server, changes rows there and purges the binlog that tells of it. */
    public static Fault purgeBinlog(Server server) {
        return new Fault(
                "purge the binlog of",
                server,
                (harness, meanwhile) -> isolated(harness, server, () -> {
                    harness.tables().raiseSome(server);
                    JdbcTemplate sql = harness.topology().database(server).sql();
                    Instance.eventually().pollInterval(Duration.ofMillis(100)).until(() -> {
                        sql.execute("FLUSH BINARY LOGS");
                        List<String> files = sql.query("SHOW BINARY LOGS", (row, i) -> row.getString(1));
                        sql.execute("PURGE BINARY LOGS TO '" + files.get(files.size() - 1) + "'");
                        return sql.queryForList("SHOW BINARY LOGS").size() == 1;
                    });
                }));
    }

    /** One {@code UPDATE} of every row of the ballast. */
    public static Fault updateAllBallast() {
        return new Fault(
                "update all of the ballast on",
                Server.MYSQL_B,
                (harness, meanwhile) -> harness.log(
                        "%,d rows updated".formatted(harness.tables().raiseBallast())));
    }

    private static Fault onProcess(String name, Server server, BiConsumer<LocalServer, Runnable> harm) {
        return new Fault(
                name,
                server,
                (harness, meanwhile) -> harm.accept(harness.topology().process(server), meanwhile));
    }

    private static Fault onLink(String name, int worker, Server server, Consumer<TcpProxy> harm) {
        return new Fault(name, server, (harness, meanwhile) -> {
            TcpProxy link = harness.topology().links(server).get(worker);
            harm.accept(link);
            meanwhile.run();
            link.restore();
        });
    }

    private static void isolated(Harness harness, Server server, Runnable meanwhile) {
        harness.topology().links(server).forEach(TcpProxy::refuse);
        meanwhile.run();
        harness.topology().links(server).forEach(TcpProxy::restore);
    }

    private static void pause(long pid, Runnable meanwhile) {
        signal("STOP", pid);
        try {
            meanwhile.run();
        } finally {
            signal("CONT", pid);
        }
    }

    private static void signal(String name, long pid) {
        try {
            Process kill = new ProcessBuilder("/bin/sh", "-c", "kill -s " + name + " " + pid).start();
            assertThat(kill.onExit().join().exitValue()).as("kill -s %s", name).isZero();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
