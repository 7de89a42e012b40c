package io.tieredstore.redis;

import io.lettuce.core.RedisURI;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.springframework.dao.TransientDataAccessResourceException;

/** The servers that a link is in touch with. One that nobody has asked for in a while is let go. */
final class RedisServers implements AutoCloseable {

    private static final long KEEP_NANOS = Duration.ofSeconds(10).toNanos();

    private record Wanted(RedisServer server, long at) {}

    private final Function<RedisURI, RedisServer> open;
    private final Map<String, Wanted> servers = new HashMap<>();
    private boolean closed;

    RedisServers(Function<RedisURI, RedisServer> open) {
        this.open = open;
    }

    synchronized RedisServer at(RedisURI uri) {
        if (closed) {
            throw new TransientDataAccessResourceException("The application is shutting down.");
        }
        String name = RedisAddress.nameOf(uri);
        Wanted known = servers.get(name);
        RedisServer server = known == null ? open.apply(uri) : known.server();
        servers.put(name, new Wanted(server, System.nanoTime()));
        return server;
    }

    synchronized List<RedisServer> all() {
        return servers.values().stream().map(Wanted::server).toList();
    }

    /** {@code inUse} stay in any case. */
    void releaseUnwanted(List<RedisServer> inUse) {
        inUse.forEach(server -> at(server.uri));
        long now = System.nanoTime();
        remove(wanted -> now - wanted.at() > KEEP_NANOS).forEach(RedisServer::close);
    }

    private synchronized List<RedisServer> remove(Predicate<Wanted> which) {
        List<Wanted> removed = servers.values().stream().filter(which).toList();
        servers.values().removeAll(removed);
        return removed.stream().map(Wanted::server).toList();
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        remove(wanted -> true).forEach(RedisServer::close);
    }
}
