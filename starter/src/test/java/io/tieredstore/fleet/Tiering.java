package io.tieredstore.fleet;

import io.tieredstore.annotation.CacheTier;
import io.tieredstore.annotation.Cached;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.testing.Instance;
import java.util.Locale;
import java.util.function.BiFunction;
import org.springframework.data.annotation.Id;

/** One simple entity for each way of caching, so that a test can run over all of them. */
public enum Tiering {
    BOTH_TIERS(BothTiersNotes.class, BothTiers::new),
    LOCAL_ONLY(LocalOnlyNotes.class, LocalOnly::new),
    REDIS_ONLY(RedisOnlyNotes.class, RedisOnly::new),
    MEMCACHED_ONLY(MemcachedOnlyNotes.class, MemcachedOnly::new);

    interface Note {
        String text();
    }

    @Sharded
    record BothTiers(@Id Long id, String text) implements Note {}

    @Sharded
    @Cached(tier = CacheTier.NONE)
    record LocalOnly(@Id Long id, String text) implements Note {}

    @Sharded
    @Cached(local = false)
    record RedisOnly(@Id Long id, String text) implements Note {}

    // memcached would take this many seconds for a date.
    @Sharded
    @Cached(tier = CacheTier.MEMCACHED, local = false, ttl = "90d")
    record MemcachedOnly(@Id Long id, String text) implements Note {}

    interface BothTiersNotes extends TieredRepository<BothTiers, Long> {}

    interface LocalOnlyNotes extends TieredRepository<LocalOnly, Long> {}

    interface RedisOnlyNotes extends TieredRepository<RedisOnly, Long> {}

    interface MemcachedOnlyNotes extends TieredRepository<MemcachedOnly, Long> {}

    final Class<?> repository;

    @SuppressWarnings("ImmutableEnumChecker") // A constructor reference has no state.
    final BiFunction<Long, String, Note> constructor;

    Tiering(Class<?> repository, BiFunction<Long, String, Note> constructor) {
        this.repository = repository;
        this.constructor = constructor;
    }

    public String entity() {
        return name().toLowerCase(Locale.ROOT);
    }

    public String table() {
        return entity() + "_0000";
    }

    /** The tier that answers a repeated read. */
    public String nearestTier() {
        return this == BOTH_TIERS || this == LOCAL_ONLY ? "local" : "shared";
    }

    @SuppressWarnings("unchecked") // Each constructor matches its repository.
    TieredRepository<Note, Long> on(Instance instance) {
        return (TieredRepository<Note, Long>) instance.get(repository);
    }
}
