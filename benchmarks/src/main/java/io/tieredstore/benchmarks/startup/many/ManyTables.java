package io.tieredstore.benchmarks.startup.many;

import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.repository.TieredRepository;
import org.springframework.data.annotation.Id;

public interface ManyTables extends TieredRepository<ManyTables.Note, Long> {

    @Sharded(shards = 1024, period = ShardPeriod.MONTH)
    record Note(@Id Long id, String text) {}
}
