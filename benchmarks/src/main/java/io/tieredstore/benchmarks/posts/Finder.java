package io.tieredstore.benchmarks.posts;

import org.jspecify.annotations.Nullable;

/** Some library's way to get a post by its id. */
public interface Finder {
    @Nullable
    Post find(Long id) throws Exception;
}
