package io.tieredstore.sample.post;

import io.tieredstore.repository.TieredRepository;

public interface PostStatsRepository extends TieredRepository<PostStats, Long> {

    long incrementLikes(Long postId, long delta);

    long incrementReposts(Long postId);

    long incrementViews(Long postId);
}
