package io.tieredstore.cache;

import io.tieredstore.model.Keys;
import io.tieredstore.support.Chore;
import io.tieredstore.support.Chunks;
import io.tieredstore.support.Hashes;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import net.rubyeye.xmemcached.GetsResponse;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import net.rubyeye.xmemcached.exception.MemcachedException;
import net.rubyeye.xmemcached.exception.MemcachedServerException;
import net.rubyeye.xmemcached.transcoders.CachedData;
import net.rubyeye.xmemcached.transcoders.PrimitiveTypeTranscoder;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.TransientDataAccessResourceException;

/** One memcached server, through a client of its own. Hides memcached's limits on keys, values and lifetimes. */
final class MemcachedNode extends CacheNode {

    /** Anything above 30 days would be read as a date. */
    private static final long MAX_TTL_SECONDS = Duration.ofDays(29).toSeconds();

    private static final int MAX_KEY_BYTES = 200;
    private static final int KEYS_PER_DELETE = 500;
    private static final int THREADS = 16;
    private static final int MAX_QUEUED_TASKS = 4096;
    private static final RawBytes RAW = new RawBytes();

    private final String address;
    private final String identityKey;
    private final long identity;
    private final MemcachedClient client;
    private final Runnable onBreak;
    private final ThreadPoolExecutor tasks = new ThreadPoolExecutor(
            THREADS,
            THREADS,
            10,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(MAX_QUEUED_TASKS),
            Chore.threads("memcached"));
    private volatile boolean broken;

    private MemcachedNode(String address, String identityKey, long identity, MemcachedClient client, Runnable onBreak) {
        super(identity);
        this.address = address;
        this.identityKey = identityKey;
        this.identity = identity;
        this.client = client;
        this.onBreak = onBreak;
        tasks.allowCoreThreadTimeOut(true);
    }

    static MemcachedNode connect(String address, String identityKey, Runnable onBreak) {
        int colon = address.lastIndexOf(':');
        var place = new InetSocketAddress(address.substring(0, colon), Integer.parseInt(address.substring(colon + 1)));
        if (place.isUnresolved()) {
            throw new TransientDataAccessResourceException("The host of " + address + " is unknown");
        }
        var builder = new XMemcachedClientBuilder(List.of(place));
        builder.setEnableHealSession(false);
        builder.setSelectorPoolSize(1);
        builder.setOpTimeout(SharedTier.TIMEOUT.toMillis());
        builder.setConnectTimeout(1000);
        builder.setTranscoder(RAW);
        MemcachedClient client = attempt(builder::build);
        try {
            return new MemcachedNode(
                    address, identityKey, attempt(() -> identify(client, identityKey)), client, onBreak);
        } catch (RuntimeException e) {
            shutDown(client);
            throw e;
        }
    }

    // memcached has no identity of its own, and an address may lead different instances to different servers.
    private static long identify(MemcachedClient client, String key)
            throws TimeoutException, InterruptedException, MemcachedException {
        byte[] mark = client.get(key, RAW);
        if (mark == null) {
            client.add(key, 0, Keys.bytes(UUID.randomUUID()), RAW);
            mark = client.get(key, RAW);
        }
        if (mark == null) {
            throw new MemcachedException("The server stores nothing");
        }
        return Hashes.of(mark);
    }

    /** Whether the server answers, and has not been emptied. */
    boolean isIntact() {
        try {
            return call(() -> identify(client, identityKey)) == identity;
        } catch (DataAccessException e) {
            return false;
        }
    }

    @Override
    Future<List<byte @Nullable []>> startGet(List<byte[]> keys) {
        return start(() -> get(keys));
    }

    @Override
    List<byte @Nullable []> get(List<byte[]> keys) {
        List<String> names = names(keys);
        if (names.size() == 1) {
            return Collections.singletonList(call(() -> client.get(names.get(0), RAW)));
        }
        Map<String, byte[]> found = call(() -> client.get(names, RAW));
        return names.stream().map(found::get).toList();
    }

    @Override
    boolean[] lease(List<byte[]> keys, List<byte[]> dead, byte[] token) {
        call(() -> {
            for (String name : names(dead)) {
                client.deleteWithNoReply(name);
            }
            for (String name : names(keys)) {
                client.addWithNoReply(name, (int) SharedTier.LEASE_TIME.toSeconds(), token, RAW);
            }
            return true;
        });
        List<byte @Nullable []> holders = get(keys);
        var won = new boolean[keys.size()];
        for (int i = 0; i < won.length; i++) {
            won[i] = Arrays.equals(holders.get(i), token);
        }
        return won;
    }

    @Override
    void fill(List<Fill> fills, byte[] token) {
        // A fill that fails leaves a lease, which expires.
        var unused = start(() -> call(() -> {
            Map<String, GetsResponse<byte[]>> held =
                    client.gets(fills.stream().map(fill -> name(fill.key())).toList(), RAW);
            for (Fill fill : fills) {
                GetsResponse<byte[]> lease = held.get(name(fill.key()));
                if (lease != null && Arrays.equals(lease.getValue(), token)) {
                    replace(fill, lease.getCas());
                }
            }
            return true;
        }));
    }

    private void replace(Fill fill, long cas) throws TimeoutException, InterruptedException, MemcachedException {
        String name = name(fill.key());
        int seconds = (int) Math.min(MAX_TTL_SECONDS, fill.ttl().toSeconds() + 1);
        try {
            var unused = fill.value() != null ? client.cas(name, seconds, fill.value(), RAW, cas) : client.delete(name);
        } catch (MemcachedServerException tooLargeForThisServer) {
            client.delete(name);
        }
    }

    @Override
    CompletableFuture<List<byte[]>> drop(List<byte[]> keys) {
        return start(() -> {
            Chunks.of(names(keys), KEYS_PER_DELETE).forEach(this::delete);
            return List.of();
        });
    }

    // Deletes are pipelined without replies. Reading the keys afterwards shows whether they arrived.
    private void delete(List<String> names) {
        call(() -> {
            for (String name : names) {
                client.deleteWithNoReply(name);
            }
            for (String name : client.get(names, RAW).keySet()) {
                client.delete(name);
            }
            return true;
        });
    }

    private static List<String> names(List<byte[]> keys) {
        return keys.stream().map(MemcachedNode::name).toList();
    }

    private static String name(byte[] key) {
        boolean plain = key.length <= MAX_KEY_BYTES;
        for (int i = 0; plain && i < key.length; i++) {
            plain = key[i] > ' ' && key[i] < 127;
        }
        return plain
                ? new String(key, StandardCharsets.US_ASCII)
                : "#" + Base64.getEncoder().encodeToString(Hashes.sha256().digest(key));
    }

    private <R> CompletableFuture<R> start(Supplier<R> task) {
        try {
            return CompletableFuture.supplyAsync(task, tasks);
        } catch (RejectedExecutionException e) {
            return CompletableFuture.failedFuture(
                    new TransientDataAccessResourceException(this + " is disconnected, or too much waits for it"));
        }
    }

    private interface Operation<R> {
        R run() throws TimeoutException, InterruptedException, MemcachedException, IOException;
    }

    private <R> R call(Operation<R> operation) {
        if (broken) {
            throw new TransientDataAccessResourceException("An earlier call to memcached failed");
        }
        try {
            return attempt(operation);
        } catch (DataAccessException e) {
            if (!Thread.currentThread().isInterrupted()) {
                broken = true;
                onBreak.run();
            }
            throw e;
        }
    }

    private static <R> R attempt(Operation<R> operation) {
        try {
            return operation.run();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TransientDataAccessResourceException("Interrupted while waiting for memcached", e);
        } catch (TimeoutException | MemcachedException | IOException e) {
            throw new TransientDataAccessResourceException("A call to memcached failed", e);
        }
    }

    /** Tasks that are still queued run, and fail at once. */
    void close() {
        broken = true;
        tasks.shutdown();
        shutDown(client);
    }

    private static void shutDown(MemcachedClient client) {
        attempt(() -> {
            client.shutdown();
            return true;
        });
    }

    @Override
    public String toString() {
        return "memcached at " + address;
    }

    /** The client's default would deserialize Java objects from the cache. */
    private static final class RawBytes extends PrimitiveTypeTranscoder<byte[]> {

        @Override
        public CachedData encode(byte[] value) {
            return new CachedData(0, value, SharedTier.MAX_VALUE_BYTES, -1);
        }

        @Override
        public byte[] decode(CachedData data) {
            return data.getData();
        }
    }
}
