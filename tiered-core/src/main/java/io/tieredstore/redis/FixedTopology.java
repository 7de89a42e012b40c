package io.tieredstore.redis;

import io.lettuce.core.RedisURI;
import java.util.List;

/** One server, or a fixed list in which one is the primary and the others are its replicas. */
final class FixedTopology implements Topology {

    private final RedisServers servers;
    private final List<RedisURI> listed;
    private List<Range> ranges = List.of();

    FixedTopology(RedisServers servers, List<RedisURI> listed) {
        this.servers = servers;
        this.listed = listed;
    }

    @Override
    public List<Range> ranges() {
        List<RedisServer> primaries = listed.stream()
                .map(servers::at)
                .filter(server -> listed.size() == 1 || server.serving() != null)
                .toList();
        if (!primaries.isEmpty()) {
            // Between two primaries, instances could choose differently.
            ranges = primaries.size() == 1 ? List.of(new Range(0, 0, primaries.get(0))) : List.of();
        }
        return ranges;
    }

    @Override
    public long confirmedAt() {
        return System.nanoTime();
    }

    @Override
    public String problem() {
        return listed.size() == 1 ? "is not connected" : "has not exactly one primary among its listed nodes";
    }
}
