package io.tieredstore.cache;

import static java.util.stream.Collectors.joining;

import io.tieredstore.support.Chore;
import io.tieredstore.support.Chunks;
import io.tieredstore.support.TieredConfigurationException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import net.rubyeye.xmemcached.GetsResponse;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import net.rubyeye.xmemcached.exception.MemcachedException;
import net.rubyeye.xmemcached.impl.KetamaMemcachedSessionLocator;
import net.rubyeye.xmemcached.transcoders.CachedData;
import net.rubyeye.xmemcached.transcoders.PrimitiveTypeTranscoder;
import net.rubyeye.xmemcached.utils.AddrUtil;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.TransientDataAccessResourceException;

/** The shared tier on memcached, which hides its limits on keys, values and lifetimes. */
final class MemcachedTier extends SharedTier {

    /** Anything above 30 days would be read as a date. */
    private static final long MAX_TTL_SECONDS = Duration.ofDays(29).toSeconds();

    private static final int MAX_KEY_BYTES = 200;
    private static final int KEYS_PER_DELETE = 500;
    private static final RawBytes RAW = new RawBytes();

    private final String servers;
    private final MemcachedClient client;
    private final ExecutorService dropping = Executors.newCachedThreadPool(Chore.threads("memcached"));

    MemcachedTier(List<String> servers) {
        this.servers = servers.stream().sorted().collect(joining(" "));
        try {
            var builder = new XMemcachedClientBuilder(AddrUtil.getAddresses(this.servers));
            builder.setSessionLocator(new KetamaMemcachedSessionLocator());
            // Otherwise a dead node's keys move to its neighbours, and come back stale.
            builder.setFailureMode(true);
            builder.setOpTimeout(TIMEOUT.toMillis());
            builder.setConnectTimeout(1000);
            builder.setHealSessionInterval(250);
            builder.setTranscoder(RAW);
            this.client = builder.build();
        } catch (IOException | IllegalArgumentException e) {
            throw new TieredConfigurationException(
                    "tiered.memcached.servers is not usable: " + e.getMessage() + ".",
                    "List the servers as host:port.",
                    e);
        }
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
                client.addWithNoReply(name, (int) LEASE_TIME.toSeconds(), token, RAW);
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

    // The CAS number is read only now, beside the token: the numbers start again when memcached restarts.
    @Override
    void fill(byte[] key, byte[] token, byte @Nullable [] value, Duration ttl) {
        String name = name(key);
        GetsResponse<byte[]> held = call(() -> client.gets(name, RAW));
        if (held == null || !Arrays.equals(held.getValue(), token)) {
            return;
        }
        int seconds = (int) Math.min(MAX_TTL_SECONDS, ttl.toSeconds() + 1);
        call(() -> {
            try {
                return value != null ? client.cas(name, seconds, value, RAW, held.getCas()) : client.delete(name);
            } catch (net.rubyeye.xmemcached.exception.MemcachedServerException tooLargeForThisServer) {
                return client.delete(name);
            }
        });
    }

    @Override
    CompletableFuture<?> drop(List<byte[]> keys) {
        return CompletableFuture.runAsync(
                () -> Chunks.of(names(keys), KEYS_PER_DELETE).forEach(this::delete), dropping);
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

    @Override
    String incarnation() {
        return servers;
    }

    private static List<String> names(List<byte[]> keys) {
        return keys.stream().map(MemcachedTier::name).toList();
    }

    private static String name(byte[] key) {
        boolean plain = key.length <= MAX_KEY_BYTES;
        for (int i = 0; plain && i < key.length; i++) {
            plain = key[i] > ' ' && key[i] < 127;
        }
        try {
            return plain
                    ? new String(key, StandardCharsets.US_ASCII)
                    : "#"
                            + Base64.getEncoder()
                                    .encodeToString(
                                            MessageDigest.getInstance("SHA-256").digest(key));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
    }

    private interface Operation<R> {
        R run() throws TimeoutException, InterruptedException, MemcachedException;
    }

    private static <R> R call(Operation<R> operation) {
        try {
            return operation.run();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TransientDataAccessResourceException("Interrupted while waiting for memcached", e);
        } catch (TimeoutException | MemcachedException e) {
            throw new TransientDataAccessResourceException("A call to memcached failed", e);
        }
    }

    @Override
    public void close() {
        dropping.shutdownNow();
        try {
            client.shutdown();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String toString() {
        return "memcached";
    }

    /** The client's default would deserialize Java objects from the cache. */
    private static final class RawBytes extends PrimitiveTypeTranscoder<byte[]> {

        @Override
        public CachedData encode(byte[] value) {
            return new CachedData(0, value, MAX_VALUE_BYTES, -1);
        }

        @Override
        public byte[] decode(CachedData data) {
            return data.getData();
        }
    }
}
