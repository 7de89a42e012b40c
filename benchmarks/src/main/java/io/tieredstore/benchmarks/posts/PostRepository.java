package io.tieredstore.benchmarks.posts;

import io.tieredstore.repository.TieredRepository;

public interface PostRepository extends TieredRepository<Post, Long> {}
