package io.tieredstore.model;

import io.tieredstore.annotation.CacheTier;
import java.time.Duration;

/** Where and for how long an entity is cached. */
public record CachePolicy(CacheTier tier, boolean local, Duration ttl) {

    public static final CachePolicy OFF = new CachePolicy(CacheTier.NONE, false, Duration.ZERO);

    public boolean isOff() {
        return !local && tier == CacheTier.NONE;
    }
}
