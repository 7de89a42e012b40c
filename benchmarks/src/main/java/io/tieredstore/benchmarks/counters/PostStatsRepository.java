package io.tieredstore.benchmarks.counters;

import io.tieredstore.repository.TieredRepository;

public interface PostStatsRepository extends TieredRepository<PostStats, Long> {
    long incrementLikes(Long postId, long delta);

    void setCounters(Iterable<PostStats> stats);
}
