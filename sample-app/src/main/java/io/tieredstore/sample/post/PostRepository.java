package io.tieredstore.sample.post;

import io.tieredstore.repository.TieredRepository;

public interface PostRepository extends TieredRepository<Post, Long> {}
