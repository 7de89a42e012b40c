package io.tieredstore.redis;

import static java.util.Objects.requireNonNull;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.CommandOutput;
import io.lettuce.core.output.MapOutput;
import io.lettuce.core.output.ValueListOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.tieredstore.support.Alarm;
import io.tieredstore.support.Chore;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Asks every sentinel twice a second, and believes the newest configuration. An old primary goes on taking writes for
 * some seconds after a failover, so waiting for it to fail would not do.
 */
final class SentinelTopology implements Topology {

    private static final long FRESH_NANOS = 3 * RedisServer.PROBE_EVERY.toNanos();

    /** {@code replacing} says that this sentinel is about to promote a replica. */
    private record Answer(String host, int port, long epoch, boolean replacing, long askedAt) {}

    private final RedisAddress address;
    private final RedisServers servers;
    private final RedisClient client;
    private final String name;
    private final Alarm news;
    private final List<Sentinel> sentinels;
    private List<Range> ranges = List.of();
    private long epoch;
    private volatile long confirmedAt = System.nanoTime() - Duration.ofDays(1).toNanos();
    private volatile String failure = "";

    SentinelTopology(
            RedisAddress address,
            RedisServers servers,
            RedisClient client,
            String name,
            List<RedisURI> uris,
            Alarm news) {
        this.news = news;
        this.address = address;
        this.servers = servers;
        this.client = client;
        this.name = name;
        this.sentinels = uris.stream().map(Sentinel::new).toList();
    }

    @Override
    public List<Range> ranges() {
        long now = System.nanoTime();
        List<Answer> answers = sentinels.stream()
                .flatMap(sentinel -> Stream.ofNullable(sentinel.answer))
                .filter(answer -> now - answer.askedAt() < FRESH_NANOS)
                .sorted(Comparator.comparingLong(answer -> now - answer.askedAt()))
                .toList();
        int majority = sentinels.size() / 2 + 1;
        Answer newest =
                answers.stream().max(Comparator.comparingLong(Answer::epoch)).orElse(null);
        // Only a majority can take the epoch back, as when the sentinels were set up anew.
        if (newest != null && (newest.epoch() >= epoch || answers.size() >= majority)) {
            epoch = newest.epoch();
            ranges = List.of(new Range(0, 0, servers.at(address.server(newest.host(), newest.port()))));
        }
        if (answers.size() >= majority && answers.stream().noneMatch(Answer::replacing)) {
            confirmedAt = answers.get(majority - 1).askedAt();
        }
        return ranges;
    }

    @Override
    public long confirmedAt() {
        return confirmedAt;
    }

    @Override
    public String problem() {
        return "has no sentinel that names the primary '" + name + "'" + failure;
    }

    @Override
    public void close() {
        sentinels.forEach(sentinel -> sentinel.chore.close());
    }

    private final class Sentinel {
        private final RedisURI uri;
        private final Chore chore;
        private @Nullable StatefulRedisConnection<String, String> connection;
        private volatile @Nullable Answer answer;

        Sentinel(RedisURI uri) {
            this.uri = uri;
            this.chore = Chore.every(RedisServer.PROBE_EVERY, "sentinel-" + RedisAddress.nameOf(uri), this::poll);
        }

        private void poll() {
            try {
                if (connection == null) {
                    // Not connectSentinel, which logs a warning for every attempt that fails.
                    connection = client.connect(uri);
                }
                long askedAt = System.nanoTime();
                // During a failover the first still describes the old primary, and the second names the new one.
                Map<String, String> described = ask("MASTER", new MapOutput<>(StringCodec.UTF8));
                List<String> named = ask("GET-MASTER-ADDR-BY-NAME", new ValueListOutput<>(StringCodec.UTF8));
                boolean unchanged = named.equals(Arrays.asList(described.get("ip"), described.get("port")));
                answer = new Answer(
                        named.get(0),
                        Integer.parseInt(named.get(1)),
                        Long.parseLong(described.getOrDefault("config-epoch", "0")),
                        unchanged && described.getOrDefault("flags", "").contains("failover_in_progress"),
                        askedAt);
                news.ring();
            } catch (RuntimeException e) {
                failure = " (" + Chore.describe(e) + ")";
                if (connection != null) {
                    RedisSession.close(connection);
                    connection = null;
                }
                throw e;
            }
        }

        private <R> R ask(String question, CommandOutput<String, String, R> output) {
            var words = new CommandArgs<>(StringCodec.UTF8).add(question).add(name);
            return requireNonNull(connection).sync().dispatch(CommandType.SENTINEL, output, words);
        }
    }
}
