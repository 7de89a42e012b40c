package io.tieredstore.benchmarks.capacity;

import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.annotation.Sharded;
import org.jspecify.annotations.Nullable;
import org.springframework.data.annotation.Id;

/** A narrow row with the default caches. */
@Sharded(shards = 16, period = ShardPeriod.MONTH)
public record Event(@Id @Nullable Long id, long number, String body) {}
