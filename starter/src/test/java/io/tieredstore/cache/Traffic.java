package io.tieredstore.cache;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.annotation.Counter;
import io.tieredstore.annotation.Membership;
import io.tieredstore.fleet.Fleet;
import io.tieredstore.fleet.Key;
import io.tieredstore.fleet.Tiering;
import io.tieredstore.repository.MembershipRepository;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.support.Waits;
import io.tieredstore.testing.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.springframework.data.annotation.Id;

/**
 * Increments, additions, saves and reads from all instances. No call may fail, each increment must return the next number,
 * and each instance must read its own writes.
 */
final class Traffic {

    record Score(@Id Long id, @Counter long points) {}

    interface Scores extends TieredRepository<Score, Long> {
        long incrementPoints(Long id);

        Map<Long, Long> incrementPoints(Map<Long, Long> deltas);
    }

    @Membership(expected = 100_000, falsePositiveRate = 0.000001)
    record Visit(long id, long number) {}

    interface Visits extends MembershipRepository<Visit> {}

    private static final int IDS_PER_THREAD = 8;
    private static final int MOST_ROUNDS = 20_000;
    private static final AtomicLong IDS = new AtomicLong(1_000_000);

    private final Fleet fleet;
    private final List<Fleet.Member> members;
    private final List<Worker> workers = new ArrayList<>();
    private volatile boolean stop;

    private Traffic(Fleet fleet, List<Fleet.Member> members) {
        this.fleet = fleet;
        this.members = members;
    }

    /** Runs the faults under load, then checks that all instances have all that was acknowledged. */
    static void assertExactDuring(Fleet fleet, List<Fleet.Member> members, Consumer<Traffic> faults) {
        var traffic = new Traffic(fleet, members);
        try {
            for (Tiering tiering : List.of(Tiering.BOTH_TIERS, Tiering.REDIS_ONLY)) {
                members.forEach(member -> traffic.workers.add(traffic.new Worker(member, tiering)));
            }
            traffic.awaitProgress();
            faults.accept(traffic);
            traffic.awaitProgress();
        } finally {
            traffic.stop = true;
        }
        traffic.workers.forEach(worker -> worker.running.join());
        fleet.settle();
        traffic.workers.forEach(Worker::check);
    }

    void awaitProgress() {
        for (Worker worker : workers) {
            long target = worker.rounds.get() + 2;
            eventually().until(() -> worker.rounds.get() >= target || worker.running.isDone());
        }
    }

    private final class Worker {
        private final AtomicLong rounds = new AtomicLong();
        private final long first = IDS.getAndAdd(IDS_PER_THREAD);
        private final Map<Long, Long> ones =
                LongStream.range(first, first + IDS_PER_THREAD).boxed().collect(Collectors.toMap(id -> id, id -> 1L));
        private final Tiering tiering;
        private final Key key;
        private final CompletableFuture<Boolean> running;

        Worker(Fleet.Member member, Tiering tiering) {
            this.tiering = tiering;
            this.key = fleet.absentKey(tiering);
            this.running = Threads.start(() -> {
                for (long round = 1; !stop && round <= MOST_ROUNDS; round++) {
                    assertThat(member.get(Scores.class).incrementPoints(ones).values())
                            .containsOnly(round);
                    member.get(Visits.class).add(new Visit(first, round));
                    key.save(member, "text " + round);
                    assertThat(key.read(member)).isEqualTo("text " + round);
                    members.forEach(key::read);
                    rounds.set(round);
                    Waits.pause(Duration.ofMillis(10));
                }
                return true;
            });
        }

        void check() {
            List<Visit> added = LongStream.rangeClosed(1, rounds.get())
                    .mapToObj(round -> new Visit(first, round))
                    .toList();
            for (Fleet.Member member : members) {
                assertThat(member.get(Scores.class).findAllById(ones.keySet()))
                        .hasSize(IDS_PER_THREAD)
                        .allMatch(score -> score.points() == rounds.get());
                assertThat(member.get(Visits.class).mightContainEach(added)).containsOnly(true);
            }
            fleet.assertCached(key, tiering, "text " + rounds.get());
        }
    }
}
