package io.tieredstore.redis;

import static java.util.stream.Collectors.groupingBy;

import io.tieredstore.support.Chunks;
import io.tieredstore.support.Combiner;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Gathers concurrent requests into batches, of which one at a time goes to Redis. On a cluster each hash tag has a lane
 * of its own, because a script takes only one, and so that a dead node holds up only its own keys.
 */
public final class Lanes<E> {

    private final DurableRedis redis;
    private final ToIntFunction<E> hashTag;
    private final Function<List<E>, CompletableFuture<?>> sender;
    private final Combiner<List<E>, Boolean> only;
    private final ConcurrentMap<Integer, Combiner<List<E>, Boolean>> byTag = new ConcurrentHashMap<>();

    /** The sender tells each item what came of it. */
    public Lanes(DurableRedis redis, ToIntFunction<E> hashTag, Function<List<E>, CompletableFuture<?>> sender) {
        this.redis = redis;
        this.hashTag = hashTag;
        this.sender = sender;
        this.only = newLane();
    }

    /** Waits until the sender has dealt with all of these. Returns why the wait failed, or null. */
    public @Nullable ScriptFailure perform(List<E> items) {
        if (!redis.isCluster()) {
            return redis.await(only.submit(items));
        }
        CompletableFuture<?>[] shares = items.stream().collect(groupingBy(hashTag::applyAsInt)).entrySet().stream()
                .map(share ->
                        byTag.computeIfAbsent(share.getKey(), tag -> newLane()).submit(share.getValue()))
                .toArray(CompletableFuture<?>[]::new);
        ScriptFailure failure = redis.await(CompletableFuture.allOf(shares));
        return failure == null || shares.length == 1
                ? failure
                : new ScriptFailure(failure.reason(), true, failure.lasting(), failure.cause());
    }

    /** Hands the items to {@code send} in as few parts as can be one script each, one after another. */
    public static <S> CompletableFuture<?> inTurn(List<S> items, Function<List<S>, CompletableFuture<?>> send) {
        CompletableFuture<?> sent = CompletableFuture.completedFuture(true);
        for (List<S> part : Chunks.of(items, DurableRedis.ITEMS_PER_SCRIPT)) {
            sent = sent.thenCompose(previous -> send.apply(part));
        }
        return sent;
    }

    private Combiner<List<E>, Boolean> newLane() {
        return Combiner.overlapping("Redis", 1024, 100_000, requests -> {
            var items = new ArrayList<E>(requests.size());
            requests.forEach(items::addAll);
            return sender.apply(items);
        });
    }
}
