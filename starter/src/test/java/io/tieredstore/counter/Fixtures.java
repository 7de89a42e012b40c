package io.tieredstore.counter;

import io.tieredstore.annotation.CacheTier;
import io.tieredstore.annotation.Cached;
import io.tieredstore.annotation.Counter;
import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.Membership;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.repository.MembershipRepository;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.TestDatabase;
import io.tieredstore.testing.Threads;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.springframework.data.annotation.Id;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.Window;

/** The entities that several tests of counters share. */
final class Fixtures {

    private Fixtures() {}

    record Stats(
            @Id Long postId,
            @Counter long likes,
            @Counter(floorAtZero = true) long followers,
            @Counter long reposts,
            @Counter long views) {}

    interface StatsRepository extends TieredRepository<Stats, Long> {
        long incrementLikes(Long postId);

        long incrementLikes(Long postId, long delta);

        Map<Long, Long> incrementLikes(Map<Long, Long> deltas);

        long incrementFollowers(long postId, long delta);

        void incrementViews(Long postId, long delta);

        void setLikes(Long postId, long value);

        void setFollowers(Long postId, long value);

        void setViews(Map<Long, Long> values);

        void setCounters(List<Stats> stats);

        default long likes(long postId) {
            return findById(postId).map(Stats::likes).orElse(0L);
        }
    }

    @Sharded(shards = 2)
    @Cached(tier = CacheTier.NONE)
    @IndexContent(owner = "authorId")
    record Post(@Id Long id, @Counter long likes, long authorId, String text) {}

    interface Posts extends TieredRepository<Post, Long> {
        long incrementLikes(Long id, long delta);

        Window<Post> findByAuthorIdOrderByIdDesc(long authorId, ScrollPosition position, Limit limit);

        long deleteByAuthorId(long authorId);
    }

    @Membership(expected = 2000)
    record Seen(long userId, long postId) {}

    interface SeenRepository extends MembershipRepository<Seen> {}

    static Instance.Builder application(TestDatabase database, int redisPort, Class<?>... repositories) {
        return Instance.on(database, repositories)
                .withoutDatabus()
                .with("tiered.counters.redis.url", "redis://127.0.0.1:" + redisPort);
    }

    /** Waits until these threads are all parked, as callers are that wait for Redis. */
    static <T> List<CompletableFuture<T>> startWaiting(int count, IntFunction<T> call) {
        var threads = new CopyOnWriteArrayList<Thread>();
        List<CompletableFuture<T>> calls = IntStream.range(0, count)
                .mapToObj(i -> Threads.start(() -> {
                    threads.add(Thread.currentThread());
                    return call.apply(i);
                }))
                .toList();
        Instance.eventually()
                .until(() -> threads.size() == count
                        && threads.stream().allMatch(thread -> thread.getState() == Thread.State.TIMED_WAITING));
        return calls;
    }
}
