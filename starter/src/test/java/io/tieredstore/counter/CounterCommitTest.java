package io.tieredstore.counter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tieredstore.annotation.Counter;
import io.tieredstore.devservices.LocalServer;
import io.tieredstore.entity.PartialWriteException;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.RedisAdmin;
import io.tieredstore.testing.Servers;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.springframework.data.annotation.Id;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What becomes of the changes that wait for a commit. */
class CounterCommitTest {

    record Tally(@Id Long id, @Counter(floorAtZero = true) long votes) {}

    interface Tallies extends TieredRepository<Tally, Long> {
        long incrementVotes(Long id, long delta);
    }

    @Test
    void commit_keepsEachKeysOrder_andAFailureListsEveryKeyAfterTheApplicationsCallbacks() {
        try (LocalServer redis = Servers.newRedis();
                Instance instance =
                        application("redis://127.0.0.1:" + redis.port()).start()) {
            Tallies tallies = instance.get(Tallies.class);
            var transaction = new TransactionTemplate(instance.get(PlatformTransactionManager.class));
            transaction.executeWithoutResult(
                    status -> LongStream.of(2, -5, 3, 4, -1).forEach(delta -> tallies.incrementVotes(1L, delta)));
            assertThat(tallies.findById(1L)).contains(new Tally(1L, 6));
            assertThat(catchThrowableOfType(
                                    PartialWriteException.class,
                                    () -> tallies.insertAll(List.of(new Tally(1L, 0), new Tally(2L, 0))))
                            .failed())
                    .isEqualTo(List.of(new Tally(1L, 0)));

            var called = new AtomicBoolean();
            RedisAdmin.on(redis, commands -> commands.configSet("maxmemory", "1"));
            var failure = catchThrowableOfType(
                    PartialCounterUpdateException.class,
                    () -> transaction.executeWithoutResult(status -> {
                        LongStream.of(11, 12, 13).forEach(id -> tallies.incrementVotes(id, 1));
                        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                            @Override
                            public void afterCommit() {
                                called.set(true);
                            }
                        });
                    }));

            assertThat(failure.unchangedKeys()).containsExactly(11L, 12L, 13L);
            assertThat(called).isTrue();
        }
    }

    @Test
    void startUp_withAWrongOrUnencodedPassword_isRefusedWithoutShowingIt() {
        try (LocalServer redis = Servers.newRedis("--requirepass", "right")) {
            for (String password : List.of("SECRET", "SEC#RET")) {
                assertThat(application("redis://default:" + password + "@127.0.0.1:" + redis.port())
                                .refusal())
                        .hasMessageContainingAll("tiered.counters.redis", "password")
                        .hasMessageNotContaining("SEC");
            }
        }
    }

    private static Instance.Builder application(String url) {
        return Instance.on(Servers.database(), Tallies.class)
                .withoutDatabus()
                .with("tiered.counters.redis.url", url)
                .with("logging.level.root", "OFF");
    }
}
