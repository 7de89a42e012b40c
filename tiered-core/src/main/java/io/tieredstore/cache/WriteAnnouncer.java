package io.tieredstore.cache;

import io.tieredstore.annotation.CacheTier;
import io.tieredstore.support.Chunks;
import io.tieredstore.support.Combiner;
import io.tieredstore.support.Combiner.Call;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** After this instance's writes to one region: drops the shared entries, then tells the other instances. */
final class WriteAnnouncer {

    private final SharedTiers tiers;
    private final long instance;
    private final String region;
    private final CacheTier tier;
    private final Combiner<Collection<Object>, Boolean> combiner =
            new Combiner<>("the shared cache", 1000, 20_000, this::send);

    WriteAnnouncer(SharedTiers tiers, long instance, String region, CacheTier tier) {
        this.tiers = tiers;
        this.instance = instance;
        this.region = region;
        this.tier = tier;
    }

    /** Ends when the shared entries are gone. */
    CompletableFuture<?> announce(Collection<Object> keys) {
        return combiner.submit(keys);
    }

    private CompletionStage<?> send(List<Call<Collection<Object>, Boolean>> batch) {
        var keys = new ArrayList<Object>();
        batch.forEach(call -> keys.addAll(call.request()));
        return tiers.drop(tier, tiers.names(region).of(keys)).thenRun(() -> {
            for (List<Object> chunk : Chunks.of(keys, SharedTiers.KEYS_PER_NOTICE)) {
                // Only for speed: the Databus says it again, reliably.
                var unused = tiers.publish(new Notice.Changed(instance, 0, region, chunk));
            }
            batch.forEach(call -> call.complete(true));
        });
    }
}
