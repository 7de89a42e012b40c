package io.tieredstore.listener;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A change that its listener kept failing on, or that came after such a change of the same key.
 *
 * @param key the entity's id, or null for a gap
 * @param time of the commit
 * @param error the last failure
 */
public record ParkedChange(Change.Kind kind, @Nullable Object key, Instant time, String error) {}
