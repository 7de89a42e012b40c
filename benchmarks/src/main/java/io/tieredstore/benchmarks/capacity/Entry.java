package io.tieredstore.benchmarks.capacity;

import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.repository.TieredRepository;
import org.jspecify.annotations.Nullable;
import org.springframework.data.annotation.Id;

/** An {@link Event} with an index, which the Databus has to reconcile. */
@Sharded(shards = 16, period = ShardPeriod.MONTH)
@IndexContent(owner = "ownerId")
public record Entry(@Id @Nullable Long id, long ownerId, long number, String body) {

    public interface Entries extends TieredRepository<Entry, Long> {}
}
