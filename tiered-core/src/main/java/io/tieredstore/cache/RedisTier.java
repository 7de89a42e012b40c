package io.tieredstore.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.KeyValue;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.SetArgs;
import io.tieredstore.redis.RedisLink;
import io.tieredstore.support.Chunks;
import io.tieredstore.support.Combiner;
import io.tieredstore.support.Combiner.Call;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The shared tier on Redis. Concurrent reads leave as one MGET. */
final class RedisTier extends SharedTier {

    private static final byte[] FILL = """
            if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
            if ARGV[2] == '' then redis.call('DEL', KEYS[1]) else redis.call('SET', KEYS[1], ARGV[2], 'PX', ARGV[3]) end
            return 1""".getBytes(UTF_8);

    private static final int KEYS_PER_DELETE = 1000;

    private final RedisLink link;
    private final Combiner<List<byte[]>, List<byte @Nullable []>> reads =
            new Combiner<>("Redis", 256, 100_000, this::send);

    RedisTier(RedisLink link) {
        this.link = link;
    }

    @Override
    List<byte @Nullable []> get(List<byte[]> keys) {
        return Waits.await(reads.submit(keys), TIMEOUT, "Redis");
    }

    private CompletionStage<?> send(List<Call<List<byte[]>, List<byte @Nullable []>>> batch) {
        var keys = new ArrayList<byte[]>(batch.size());
        batch.forEach(call -> keys.addAll(call.request()));
        if (keys.size() == 1) {
            return link.commands()
                    .get(keys.get(0))
                    .thenAccept(value -> batch.get(0).complete(Collections.singletonList(value)));
        }
        return link.commands().mget(keys.toArray(byte[][]::new)).thenAccept(reply -> {
            Iterator<KeyValue<byte[], byte[]>> values = reply.iterator();
            for (var call : batch) {
                var answer = new ArrayList<byte @Nullable []>(call.request().size());
                while (answer.size() < call.request().size()) {
                    KeyValue<byte[], byte[]> value = values.next();
                    answer.add(value.hasValue() ? value.getValue() : null);
                }
                call.complete(answer);
            }
        });
    }

    @Override
    boolean[] lease(List<byte[]> keys, List<byte[]> dead, byte[] token) {
        Waits.await(drop(dead), TIMEOUT, "Redis");
        var replies = new ArrayList<RedisFuture<String>>(keys.size());
        keys.forEach(key ->
                replies.add(link.commands().set(key, token, SetArgs.Builder.nx().px(LEASE_TIME))));
        var won = new boolean[keys.size()];
        for (int i = 0; i < won.length; i++) {
            won[i] = Waits.await(replies.get(i), TIMEOUT, "Redis") != null;
        }
        return won;
    }

    @Override
    void fill(byte[] key, byte[] token, byte @Nullable [] value, Duration ttl) {
        byte[] millis = Long.toString(Math.max(1, ttl.toMillis())).getBytes(UTF_8);
        // A fill that fails leaves a lease, which expires.
        var unused = link.commands()
                .eval(
                        FILL,
                        ScriptOutputType.INTEGER,
                        new byte[][] {key},
                        token,
                        value == null ? new byte[0] : value,
                        millis);
    }

    @Override
    CompletableFuture<?> drop(List<byte[]> keys) {
        // One after another, so that a large drop neither times out nor holds up the reads behind it.
        CompletableFuture<?> dropped = CompletableFuture.completedFuture(0L);
        for (List<byte[]> chunk : Chunks.of(keys, KEYS_PER_DELETE)) {
            dropped = dropped.thenCompose(previous -> link.commands().del(chunk.toArray(byte[][]::new)));
        }
        return dropped;
    }

    @Override
    String incarnation() {
        return link.incarnation();
    }

    @Override
    long suspectSince() {
        long failedAt = super.suspectSince();
        long connectedAt = link.connectedAt();
        return connectedAt - failedAt > 0 ? connectedAt : failedAt;
    }

    @Override
    public String toString() {
        return "Redis";
    }
}
