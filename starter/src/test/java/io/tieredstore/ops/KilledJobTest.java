package io.tieredstore.ops;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.harness.Command;
import io.tieredstore.harness.Harness;
import io.tieredstore.harness.History;
import io.tieredstore.harness.Operation;
import io.tieredstore.harness.PlainSqlMode;
import io.tieredstore.harness.Server;
import io.tieredstore.harness.Subject;
import io.tieredstore.harness.Worker;
import io.tieredstore.harness.WorkerJvm;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Jobs under the fault harness's load, whose runner is killed halfway. */
class KilledJobTest {

    private static final int SLOW = 150;

    @Test
    void moveAndSplit_killedHalfwayAndResumed_loseNothingAndPauseWritesUnderASecond() {
        try (Harness harness = Harness.named("jobs")
                .plainSql(PlainSqlMode.NONE)
                .afterATakeover()
                .start()) {
            int month = harness.worker(0)
                    .call(worker -> operations(worker).shardMap().stream()
                            .filter(map -> map.name().equals("post"))
                            .flatMap(map -> map.periods().stream())
                            .mapToInt(EntityMap.PeriodMap::period)
                            .min()
                            .orElseThrow());

            killHalfway(
                    harness,
                    Subject.POST,
                    worker -> operations(worker)
                            .start(new Task.Move("post", null, null, "b"), SLOW)
                            .id());
            killHalfway(
                    harness,
                    Subject.ACCOUNT,
                    worker -> operations(worker)
                            .start(Task.Split.of("account", 4), SLOW)
                            .id());

            assertThat(harness.topology().database(Server.MYSQL_A).tables("post"))
                    .isEmpty();
            assertThat(harness.topology().database(Server.MYSQL_B).tables("post"))
                    .contains("post_0000_" + month);
            assertThat(harness.topology().database(Server.MYSQL_A).tables("account"))
                    .containsExactly("account_0002", "account_0004");
            harness.stopAndCheck().assertClean();
        }
    }

    private static void killHalfway(Harness harness, Subject subject, Command<Long> start) {
        // A JVM's first calls are slow for reasons of their own.
        long cold = System.nanoTime();
        IntStream.range(0, 2)
                .forEach(worker -> eventually()
                        .pollInterval(Duration.ofMillis(300))
                        .until(() -> harness.history()
                                        .between(
                                                cold,
                                                System.nanoTime(),
                                                call -> call.worker() == worker && call.isWrite())
                                        .succeeded()
                                > 200));
        long began = System.nanoTime();
        int switched =
                harness.worker(0).call(worker -> operations(worker).dropped().size());
        long id = harness.worker(0).call(start);
        eventually()
                .atMost(Duration.ofSeconds(90))
                .pollInterval(Duration.ofMillis(100))
                .until(() -> harness.worker(0)
                                .call(worker -> operations(worker).dropped().size())
                        > switched);
        int runner = harness.worker(0).call(KilledJobTest::isRunningAJob) ? 0 : 1;
        WorkerJvm survivor = harness.worker(1 - runner);

        harness.worker(runner).kill();

        assertThat(survivor.<Job.State>call(
                        worker -> operations(worker).throttle(id, 10_000).state()))
                .isEqualTo(Job.State.RUNNING);
        eventually()
                .atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofMillis(200))
                .until(() -> survivor.call(
                        worker -> operations(worker).job(id).state().hasEnded()));
        assertThat(survivor.<String>call(worker -> operations(worker).job(id).state() + " "
                        + operations(worker).job(id).message()))
                .startsWith("DONE");
        History.Figures writes = harness.history()
                .between(
                        began,
                        System.nanoTime(),
                        call -> call.subject() == subject
                                && (call.isWrite() || call.kind() == Operation.Kind.INSERT)
                                && call.worker() != runner);

        System.out.println("Writes of " + subject + " during the job: " + writes);
        assertThat(writes.succeeded()).isGreaterThan(30);
        assertThat(writes.failed()).isZero();
        assertThat(writes.longestCall()).isLessThan(Duration.ofSeconds(1));
        harness.startAtRest(harness.worker(runner));
    }

    private static boolean isRunningAJob(Worker worker) {
        return Thread.getAllStackTraces().keySet().stream()
                .anyMatch(thread -> thread.getName().startsWith("tiered-job-progress"));
    }

    private static TieredOperations operations(Worker worker) {
        return worker.instance().get(TieredOperations.class);
    }
}
