package io.tieredstore.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A sample of the faults, two or three at a time. {@link Soak} has them all. */
class ShortRunTest {
    @Test
    void load_underFaults_keepsEveryPromise() {
        try (Harness harness = Harness.named("short")
                .ballast(20_000)
                .atLeast(100_000)
                .afterATakeover()
                .start()) {
            List<List<Fault>> rounds = List.of(
                    List.of(
                            Faults.redisBackOlder(),
                            Faults.loseReplies(Server.COUNTER_REDIS),
                            Faults.slow(Server.MYSQL_A)),
                    List.of(
                            Faults.freeze(1, Server.REDIS),
                            Faults.kill(Server.COUNTER_REDIS),
                            Faults.updateAllBallast()),
                    List.of(
                            Faults.pause(0),
                            Faults.stepClock(1, Duration.ofSeconds(-20), false),
                            Faults.kill(Server.MEMCACHED)),
                    List.of(Faults.purgeBinlog(Server.MYSQL_A), Faults.outOfMemory(Server.REDIS)),
                    List.of(Faults.kill(Server.MYSQL_B), Faults.redisBackFull()),
                    List.of(
                            Faults.redisBackEmpty(),
                            Faults.cut(0, Server.MYSQL_B),
                            Faults.restart(Server.COUNTER_REDIS)),
                    List.of(Faults.kill(1), Faults.loseReplies(Server.MYSQL_A), Faults.pause(Server.MEMCACHED)));
            for (List<Fault> round : rounds) {
                harness.inject(round.toArray(Fault[]::new));
                assertThat(harness.awaitProven()).as("recovery from %s", round).isTrue();
            }
            harness.stopAndCheck().assertClean();
        }
    }
}
