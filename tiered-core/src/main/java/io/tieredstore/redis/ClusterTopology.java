package io.tieredstore.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.RedisURI;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks the nodes of a cluster in turn for its slots, twice a second and whenever one of them redirects a command. */
final class ClusterTopology implements Topology {

    private static final Duration LIMIT = Duration.ofMillis(500);

    private final RedisAddress address;
    private final RedisServers servers;
    private final List<RedisURI> seeds;
    private final AtomicReference<@Nullable RedisServer> witness = new AtomicReference<>();
    private List<Range> ranges = List.of();
    private List<RedisURI> replicas = List.of();
    private long askedAt;
    private int turn;
    private volatile long confirmedAt = System.nanoTime() - Duration.ofDays(1).toNanos();

    ClusterTopology(RedisAddress address, RedisServers servers, List<RedisURI> seeds) {
        this.address = address;
        this.servers = servers;
        this.seeds = seeds;
    }

    @Override
    public List<Range> ranges() {
        long now = System.nanoTime();
        RedisServer source = witness.getAndSet(null);
        List<RedisServer> primaries =
                ranges.stream().map(Range::primary).distinct().toList();
        List<RedisServer> serving =
                primaries.stream().filter(server -> server.serving() != null).toList();
        if (source == null && (ranges.isEmpty() || now - askedAt >= RedisServer.PROBE_EVERY.toNanos())) {
            source = inTurn(!serving.isEmpty() ? serving : anyThatAnswer(primaries));
        }
        RedisSession session = source == null ? null : source.answering();
        if (source != null && session != null) {
            askedAt = now;
            read(Waits.await(session.commands().clusterSlots(), LIMIT, "Redis"), source);
        }
        if (serving.size() > primaries.size() / 2) {
            confirmedAt = askedAt;
        }
        return ranges;
    }

    private List<RedisServer> anyThatAnswer(List<RedisServer> primaries) {
        return Stream.concat(
                        primaries.stream(),
                        Stream.concat(seeds.stream(), replicas.stream()).map(servers::at))
                .filter(server -> server.answering() != null)
                .toList();
    }

    private @Nullable RedisServer inTurn(List<RedisServer> candidates) {
        return candidates.isEmpty() ? null : candidates.get(Math.floorMod(turn++, candidates.size()));
    }

    private void read(List<Object> reply, RedisServer source) {
        var found = new ArrayList<Range>();
        var others = new ArrayList<RedisURI>();
        for (Object item : reply) {
            List<?> range = (List<?>) item;
            found.add(new Range(
                    ((Long) range.get(0)).intValue(),
                    ((Long) range.get(1)).intValue(),
                    servers.at(placeOf(range.get(2), source))));
            range.stream().skip(3).forEach(replica -> others.add(placeOf(replica, source)));
        }
        found.sort(Comparator.comparingInt(Range::first));
        ranges = found;
        replicas = others;
    }

    // A node that does not know its own address leaves the host out.
    private RedisURI placeOf(Object node, RedisServer source) {
        List<?> parts = (List<?>) node;
        String host =
                parts.get(0) instanceof byte[] name && name.length > 0 ? new String(name, UTF_8) : source.uri.getHost();
        return address.server(host, ((Long) parts.get(1)).intValue());
    }

    @Override
    public void outdated(RedisServer by) {
        witness.set(by);
    }

    @Override
    public long confirmedAt() {
        return confirmedAt;
    }

    @Override
    public String problem() {
        return "has no node of its cluster that names a primary for the key";
    }
}
