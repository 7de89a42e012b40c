package io.tieredstore.flow;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.KeyScanCursor;
import io.lettuce.core.ScanArgs;
import io.lettuce.core.ScriptOutputType;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.redis.RedisLink;
import io.tieredstore.support.Lazily;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** One Redis key for each row: a hash of its columns, or a JSON object. It owns every key with its prefix. */
final class RedisMirror extends Mirror {

    static final Duration TIMEOUT = Duration.ofSeconds(5);

    // A script, so that no reader sees the hash empty, or with a field that has become null.
    private static final String REPLACE_HASH =
            "redis.call('DEL', KEYS[1]) return redis.call('HSET', KEYS[1], unpack(ARGV))";

    private final RedisLink redis;
    private final String prefix;
    private final boolean json;
    private final byte[] marker;

    RedisMirror(ShardedEntity<?> entity, Catalog catalog, RedisLink redis, String prefix, boolean json) {
        super(entity, catalog);
        this.redis = redis;
        this.prefix = prefix;
        this.json = json;
        this.marker = ("t:" + catalog.identity().id() + ":#mirror:" + prefix).getBytes(UTF_8);
    }

    @Override
    String target() {
        return (json ? "JSON at " : "hashes at ") + prefix;
    }

    @Override
    void write(Map<Object, Optional<ObjectNode>> rows, long stamp) {
        var replies = new ArrayList<Future<?>>();
        rows.forEach((key, row) -> {
            byte[] name = (prefix + key).getBytes(UTF_8);
            var commands = redis.commands(name);
            if (row.isEmpty()) {
                replies.add(commands.del(name));
            } else if (json) {
                replies.add(commands.set(name, row.get().toString().getBytes(UTF_8)));
            } else {
                replies.add(
                        commands.eval(REPLACE_HASH, ScriptOutputType.INTEGER, new byte[][] {name}, fields(row.get())));
            }
        });
        replies.forEach(RedisMirror::await);
    }

    private static byte[][] fields(ObjectNode row) {
        return row.properties().stream()
                .filter(field -> !field.getValue().isNull())
                .flatMap(field -> Stream.of(field.getKey().getBytes(UTF_8), text(field.getValue())))
                .toArray(byte[][]::new);
    }

    @Override
    Stream<String> keys() {
        ScanArgs matching = ScanArgs.Builder.limit(1000)
                .match((prefix.replaceAll("[*?\\[\\]\\\\]", "\\\\$0") + "*").getBytes(UTF_8));
        Stream<KeyScanCursor<byte[]>> pages = Lazily.flatMap(
                redis.sessions().stream(),
                server -> Stream.iterate(
                        await(server.commands().scan(matching)),
                        Objects::nonNull,
                        page -> page.isFinished()
                                ? null
                                : await(server.commands().scan(page, matching))));
        return Lazily.flatMap(
                pages, page -> page.getKeys().stream().map(key -> new String(key, UTF_8).substring(prefix.length())));
    }

    // A Redis that was flushed has lost the marker, and one that restarted may have lost its latest writes.
    @Override
    public void checkIntact(Runnable requestBackfill) {
        byte[] server = (json + redis.incarnation()).getBytes(UTF_8);
        if (!Arrays.equals(server, await(redis.commands(marker).get(marker)))) {
            requestBackfill.run();
            await(redis.commands(marker).set(marker, server));
        }
    }

    private static <R> R await(Future<R> reply) {
        return Waits.await(reply, TIMEOUT, "Redis");
    }
}
