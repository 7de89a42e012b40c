package io.tieredstore.harness;

import io.tieredstore.devservices.LocalServer;
import io.tieredstore.devservices.SqlServer;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.TestDatabase;
import io.tieredstore.testing.Threads;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** A run's servers, and the proxies through which each worker reaches them. */
public final class Topology implements AutoCloseable {
    static final String USERNAME = "root";

    private final Map<Server, LocalServer> servers = new ConcurrentHashMap<>();
    private final Map<Server, TestDatabase> databases = new EnumMap<>(Server.class);
    private final Map<Server, List<TcpProxy>> links = new EnumMap<>(Server.class);

    void start(int workers) {
        List<Server> all = List.of(Server.values());
        Threads.together(all.size(), i -> servers.put(all.get(i), launch(all.get(i))));
        Server.DATABASES.forEach(server -> databases.put(server, Servers.databaseOn((SqlServer) servers.get(server))));
        // Instances must name memcached alike, so they share its proxy.
        servers.forEach((server, process) -> links.put(
                server,
                server == Server.MEMCACHED
                        ? Collections.nCopies(workers, TcpProxy.to(process.port()))
                        : Stream.generate(() -> TcpProxy.to(process.port()))
                                .limit(workers)
                                .toList()));
    }

    private static LocalServer launch(Server server) {
        return switch (server) {
            case MYSQL_A, MYSQL_B -> Servers.newSql("--performance-schema=OFF", "--innodb-buffer-pool-size=256M");
            case REDIS -> Servers.newRedis("--appendonly", "no");
            case COUNTER_REDIS -> Servers.newRedis("--appendfsync", "always");
            case MEMCACHED -> Servers.newMemcached("--threads=1");
        };
    }

    public LocalServer process(Server server) {
        return servers.get(server);
    }

    /** Reached directly, past every proxy. */
    public TestDatabase database(Server server) {
        return databases.get(server);
    }

    /** One for each worker. */
    public List<TcpProxy> links(Server server) {
        return links.get(server);
    }

    List<String> directUrls() {
        return databases.values().stream().map(TestDatabase::url).toList();
    }

    List<String> urls(int worker) {
        return Server.DATABASES.stream()
                .map(server -> database(server).via(port(server, worker)).url())
                .toList();
    }

    Map<String, String> properties(int worker) {
        var properties = new HashMap<String, String>();
        for (String name : List.of("a", "b")) {
            properties.put("tiered.databases." + name + ".url", urls(worker).get(name.charAt(0) - 'a'));
            properties.put("tiered.databases." + name + ".username", USERNAME);
        }
        properties.putAll(Map.of(
                "spring.data.redis.port",
                Integer.toString(port(Server.REDIS, worker)),
                "tiered.counters.redis.url",
                "redis://127.0.0.1:" + port(Server.COUNTER_REDIS, worker),
                "tiered.counters.timeout",
                "5s",
                "tiered.memcached.servers",
                "127.0.0.1:" + port(Server.MEMCACHED, worker),
                "tiered.entities.post.databases",
                "a",
                "tiered.entities.post.index-databases",
                "b",
                "tiered.entities.card.databases",
                "b",
                "tiered.entities.ballast.databases",
                "b"));
        return properties;
    }

    private int port(Server server, int worker) {
        return links(server).get(worker).port();
    }

    @Override
    public void close() {
        links.values().forEach(proxies -> proxies.forEach(TcpProxy::close));
        servers.values().forEach(LocalServer::close);
    }
}
