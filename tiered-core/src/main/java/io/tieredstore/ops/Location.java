package io.tieredstore.ops;

import io.tieredstore.cache.CacheHolding;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where one id lives, and what each tier has of it.
 *
 * @param table null if its period has no tables
 * @param row its columns as text, or null if MySQL has no such row
 * @param caches "local", which is this instance's, and "shared", as far as the entity has them
 */
public record Location(
        String entity,
        String id,
        int period,
        @Nullable String database,
        @Nullable String table,
        @Nullable Map<String, @Nullable String> row,
        Map<String, CacheHolding> caches) {}
