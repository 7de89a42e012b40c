package io.tieredstore.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.RedisFuture;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.SetArgs;
import io.lettuce.core.api.async.RedisAsyncCommands;
import io.tieredstore.redis.RedisLink;
import io.tieredstore.redis.RedisSession;
import io.tieredstore.redis.Script;
import io.tieredstore.support.Chunks;
import io.tieredstore.support.Combiner;
import io.tieredstore.support.Combiner.Call;
import io.tieredstore.support.Hashes;
import io.tieredstore.support.Waits;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One Redis primary as a cache. Concurrent reads leave as one MGET, or on a cluster as one pipeline. Redirections are not
 * followed: a slot's entries die when it moves, so its keys are read from MySQL until it has.
 */
final class RedisCacheNode extends CacheNode {

    private static final byte[] FILL = """
            if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
            if ARGV[2] == '' then redis.call('DEL', KEYS[1]) else redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3]) end
            return 1""".getBytes(UTF_8);

    private static final int KEYS_PER_DELETE = 1000;

    private final RedisLink link;
    private final RedisSession session;
    private final RedisAsyncCommands<byte[], byte[]> commands;
    private final Combiner<List<byte[]>, List<byte @Nullable []>> reads =
            new Combiner<>("Redis", 256, 100_000, this::send);

    RedisCacheNode(RedisLink link, RedisSession session) {
        super(Hashes.of(session.keyspace()));
        this.link = link;
        this.session = session;
        this.commands = session.commands();
    }

    @Override
    Future<List<byte @Nullable []>> startGet(List<byte[]> keys) {
        return reads.submit(keys);
    }

    private CompletionStage<?> send(List<Call<List<byte[]>, List<byte @Nullable []>>> batch) {
        var keys = new ArrayList<byte[]>(batch.size());
        batch.forEach(call -> keys.addAll(call.request()));
        if (link.isCluster()) {
            return each(keys, commands::get, ELSEWHERE).thenAccept(values -> answer(batch, values::get));
        }
        if (keys.size() == 1) {
            return commands.get(keys.get(0))
                    .thenAccept(value -> batch.get(0).complete(Collections.singletonList(value)));
        }
        return commands.mget(keys.toArray(byte[][]::new))
                .thenAccept(values -> answer(
                        batch, i -> values.get(i).hasValue() ? values.get(i).getValue() : null));
    }

    private static void answer(
            List<Call<List<byte[]>, List<byte @Nullable []>>> batch, IntFunction<byte @Nullable []> values) {
        int next = 0;
        for (var call : batch) {
            var answer = new ArrayList<byte @Nullable []>(call.request().size());
            while (answer.size() < call.request().size()) {
                answer.add(values.apply(next++));
            }
            call.complete(answer);
        }
    }

    /** Sends a command for each key at once. One that is redirected gives {@code redirected}. */
    private <R> CompletableFuture<List<R>> each(
            List<byte[]> keys, Function<byte[], RedisFuture<R>> command, R redirected) {
        List<CompletableFuture<R>> replies = keys.stream()
                .map(key -> command.apply(key).toCompletableFuture().exceptionally(failure -> {
                    if (link.isCluster() && link.isRedirection(failure, link.slotOf(key))) {
                        return redirected;
                    }
                    throw new CompletionException(failure);
                }))
                .toList();
        return CompletableFuture.allOf(replies.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> replies.stream().map(CompletableFuture::join).toList());
    }

    @Override
    boolean[] lease(List<byte[]> keys, List<byte[]> dead, byte[] token) {
        // A dead key that stays only loses its lease.
        var unused = each(dead, commands::del, 0L);
        SetArgs ifEmpty = SetArgs.Builder.nx().px(SharedTier.LEASE_TIME);
        List<String> replies =
                Waits.await(each(keys, key -> commands.set(key, token, ifEmpty), ""), SharedTier.TIMEOUT, "Redis");
        var won = new boolean[keys.size()];
        for (int i = 0; i < won.length; i++) {
            won[i] = "OK".equals(replies.get(i));
        }
        return won;
    }

    @Override
    void fill(List<Fill> fills, byte[] token) {
        for (Fill fill : fills) {
            byte[] value = fill.value();
            // A fill that fails leaves a lease, which expires.
            var unused = commands.eval(
                    FILL,
                    ScriptOutputType.INTEGER,
                    new byte[][] {fill.key()},
                    token,
                    value == null ? new byte[0] : value,
                    Script.argument(Math.max(1, fill.ttl().toMillis())));
        }
    }

    @Override
    CompletableFuture<List<byte[]>> drop(List<byte[]> keys) {
        var elsewhere = new ArrayList<byte[]>();
        // One after another, so that a large drop neither times out nor holds up the reads behind it.
        CompletableFuture<?> dropped = CompletableFuture.completedFuture(0L);
        for (List<byte[]> chunk : Chunks.of(keys, KEYS_PER_DELETE)) {
            dropped = link.isCluster()
                    ? dropped.thenCompose(previous -> each(chunk, commands::del, -1L))
                            .thenAccept(counts -> IntStream.range(0, chunk.size())
                                    .filter(i -> counts.get(i) < 0)
                                    .forEach(i -> elsewhere.add(chunk.get(i))))
                    : dropped.thenCompose(previous -> commands.del(chunk.toArray(byte[][]::new)));
        }
        return dropped.thenApply(done -> elsewhere);
    }

    @Override
    public String toString() {
        return session.toString();
    }
}
