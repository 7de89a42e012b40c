package io.tieredstore.model;

import io.tieredstore.annotation.CacheTier;
import java.time.Duration;

/** Where and for how long an entity is cached. */
public record CachePolicy(CacheTier tier, boolean local, Duration ttl) {

    public boolean isOff() {
        return !local && tier == CacheTier.NONE;
    }
}
