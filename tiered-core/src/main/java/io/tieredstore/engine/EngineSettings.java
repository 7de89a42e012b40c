package io.tieredstore.engine;

import io.tieredstore.cache.CacheSettings;
import io.tieredstore.hbase.HBaseSettings;
import io.tieredstore.id.IdLayout;
import io.tieredstore.redis.DurableRedisSettings;
import io.tieredstore.sql.DatabaseSettings;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * All that the engine needs to start.
 *
 * @param databases a new store keeps its catalog in the first
 * @param applicationDataSource the one that the application's transactions use, if any
 */
public record EngineSettings(
        List<DatabaseSettings> databases,
        @Nullable DataSource applicationDataSource,
        IdLayout idLayout,
        CacheSettings caches,
        DurableRedisSettings durableRedis,
        HBaseSettings hbase,
        boolean databusEnabled) {}
