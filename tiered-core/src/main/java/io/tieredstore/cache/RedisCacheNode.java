package io.tieredstore.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.RedisFuture;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.async.RedisAsyncCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.ValueListOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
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
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One Redis primary as a cache. Concurrent reads leave as one MGET, or on a cluster as one pipeline. Redirections are not
 * followed: a slot's entries die when it moves, so its keys are read from MySQL until it has.
 */
final class RedisCacheNode extends CacheNode {

    /** Takes the token and its life. Answers with a 1 for each lease that it won, and a 0 for each other. */
    private static final byte[] LEASE = """
            local won = {}
            for i = 1, #KEYS do won[i] = redis.call('SET', KEYS[i], ARGV[1], 'NX', 'PX', ARGV[2]) and 1 or 0 end
            return table.concat(won)""".getBytes(UTF_8);

    /** Takes the token, and then each key's value and life. */
    private static final byte[] FILL = """
            for i = 1, #KEYS do
              if redis.call('GET', KEYS[i]) == ARGV[1] then
                if ARGV[2 * i] == '' then redis.call('DEL', KEYS[i])
                else redis.call('SET', KEYS[i], ARGV[2 * i], 'PX', ARGV[2 * i + 1]) end
              end
            end""".getBytes(UTF_8);

    private static final int KEYS_PER_SCRIPT = 100;

    // Redis serves nobody else during a script, and takes about 3 ms for each megabyte of its arguments.
    private static final int BYTES_PER_SCRIPT = SharedTier.MAX_VALUE_BYTES;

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
            return each(keys, one -> commands.get(one[0]), ELSEWHERE).thenAccept(values -> answer(batch, values));
        }
        if (keys.size() == 1) {
            return commands.get(keys.get(0))
                    .thenAccept(value -> batch.get(0).complete(Collections.singletonList(value)));
        }
        // Not mget(), which wraps each value with its key.
        return commands.dispatch(
                        CommandType.MGET,
                        new ValueListOutput<>(ByteArrayCodec.INSTANCE),
                        new CommandArgs<>(ByteArrayCodec.INSTANCE).addKeys(keys))
                .thenAccept(values -> answer(batch, values));
    }

    private static void answer(List<Call<List<byte[]>, List<byte @Nullable []>>> batch, List<byte[]> values) {
        int next = 0;
        for (var call : batch) {
            call.complete(Collections.unmodifiableList(
                    values.subList(next, next + call.request().size())));
            next += call.request().size();
        }
    }

    /** A script or a DEL takes many keys, but on a cluster only those of one slot. */
    private <I> List<List<I>> parts(List<I> items) {
        return Chunks.of(items, link.isCluster() ? 1 : KEYS_PER_SCRIPT);
    }

    /** Sends a command for each part at once. One that is redirected gives {@code redirected}. */
    private <R> CompletableFuture<List<R>> each(
            List<byte[]> keys, Function<byte[][], RedisFuture<R>> command, R redirected) {
        List<CompletableFuture<R>> replies = parts(keys).stream()
                .map(part -> command.apply(part.toArray(byte[][]::new))
                        .toCompletableFuture()
                        .exceptionally(failure -> {
                            if (link.isCluster() && link.isRedirection(failure, link.slotOf(part.get(0)))) {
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
        byte[] life = Script.argument(SharedTier.LEASE_TIME.toMillis());
        List<byte[]> replies = Waits.await(
                each(keys, part -> commands.eval(LEASE, ScriptOutputType.VALUE, part, token, life), new byte[] {'0'}),
                SharedTier.TIMEOUT,
                "Redis");
        var won = new boolean[keys.size()];
        int next = 0;
        for (byte[] reply : replies) {
            for (byte digit : reply) {
                won[next++] = digit == '1';
            }
        }
        return won;
    }

    @Override
    void fill(List<Fill> fills, byte[] token) {
        for (List<Fill> part : parts(fills)) {
            Chunks.byWeight(part, fill -> valueOf(fill).length, BYTES_PER_SCRIPT)
                    .forEach(some -> fillInOneScript(some, token));
        }
    }

    private void fillInOneScript(List<Fill> fills, byte[] token) {
        var arguments = new ArrayList<>(List.of(token));
        for (Fill fill : fills) {
            arguments.add(valueOf(fill));
            arguments.add(Script.argument(Math.max(1, fill.ttl().toMillis())));
        }
        // A fill that fails leaves a lease, which expires.
        var unused = commands.eval(
                FILL,
                ScriptOutputType.VALUE,
                fills.stream().map(Fill::key).toArray(byte[][]::new),
                arguments.toArray(byte[][]::new));
    }

    private static byte[] valueOf(Fill fill) {
        return Objects.requireNonNullElse(fill.value(), new byte[0]);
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
