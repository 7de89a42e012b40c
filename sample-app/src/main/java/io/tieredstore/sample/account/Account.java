package io.tieredstore.sample.account;

import io.tieredstore.annotation.Cached;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.annotation.Unique;
import org.jspecify.annotations.Nullable;
import org.springframework.data.annotation.Id;

/** Not kept in the heap, so that the demo has reads that Redis serves. */
@Cached(local = false)
@Sharded(shards = 4)
public record Account(@Id @Nullable Long id, @Unique String handle) {}
