package io.tieredstore.membership;

import io.tieredstore.redis.ScriptFailure;
import org.jspecify.annotations.Nullable;

/** One value on its way to Redis, and the answer. */
final class Probe {

    final int shard;

    /** The hash that chooses the block, then for each bit its byte, counted from one, and its mask. */
    final byte[] bits;

    boolean present;

    @Nullable
    ScriptFailure failure;

    Probe(int shard, byte[] bits) {
        this.shard = shard;
        this.bits = bits;
    }
}
