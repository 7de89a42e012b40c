package io.tieredstore.benchmarks.startup.few;

import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.repository.TieredRepository;
import org.springframework.data.annotation.Id;

public interface FewTables extends TieredRepository<FewTables.Note, Long> {

    @Sharded(shards = 8, period = ShardPeriod.MONTH)
    record Note(@Id Long id, String text) {}
}
