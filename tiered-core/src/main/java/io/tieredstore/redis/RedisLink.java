package io.tieredstore.redis;

import static java.util.stream.Collectors.joining;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.async.RedisAsyncCommands;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.resource.ClientResources;
import io.tieredstore.support.Alarm;
import io.tieredstore.support.Chore;
import io.tieredstore.support.Closer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.data.redis.connection.convert.Converters;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * The library's way to one Redis, be it a single server, a primary that sentinels name, or a cluster.
 *
 * <p>It has a plain connection to each primary and routes by itself, where Lettuce's cluster client would hide which
 * server answered and fail as a whole. A command is sent at most once, and fails at once while its server is down.
 */
public final class RedisLink implements AutoCloseable {

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Routes(
            List<Topology.Range> ranges,
            List<RedisServer> primaries,
            @Nullable RedisServer[] bySlot) {}

    private static final Duration LOOK_EVERY = Duration.ofMillis(250);

    private final RedisAddress address;
    private final boolean cluster;
    private final RedisClient client;
    private final RedisServers servers;
    private final Topology topology;
    private final Closer closer = new Closer();
    private final Alarm news = new Alarm();
    private final Alarm rerouted = new Alarm();
    private volatile Routes routes;
    private volatile long routedAt = System.nanoTime();
    private volatile @Nullable RedisServer channelServer;
    private volatile Runnable onChange = () -> {};
    private List<Object> reported = List.of();

    public RedisLink(LettuceConnectionFactory application, Duration commandTimeout) {
        this.address = new RedisAddress(application);
        this.cluster = address.isCluster();
        this.routes = new Routes(List.of(), List.of(), new RedisServer[slots()]);
        ClientResources resources = address.newResources();
        closer.add(() -> resources.shutdown(0, 2, TimeUnit.SECONDS).awaitUninterruptibly());
        this.client = RedisClient.create(resources);
        closer.add(() -> client.shutdown(Duration.ZERO, Duration.ofSeconds(2)));
        client.setOptions(address.options(commandTimeout));
        this.servers = closer.add(new RedisServers(this::open));
        this.topology = closer.add(address.topology(client, servers, news));
        closer.add(Chore.every(this::pause, news, "redis-topology", this::follow));
    }

    private RedisServer open(RedisURI uri) {
        return new RedisServer(client, uri, address, this::confirmedAt, news);
    }

    private Duration pause() {
        List<RedisServer> primaries = primaries();
        return !primaries.isEmpty() && primaries.stream().allMatch(RedisServer::isCalm) ? LOOK_EVERY : Alarm.SOONEST;
    }

    boolean isSingle() {
        return address.isSingle();
    }

    public boolean isCluster() {
        return cluster;
    }

    public int slots() {
        return cluster ? SlotHash.SLOT_COUNT : 1;
    }

    public int slotOf(byte[] key) {
        return cluster ? SlotHash.getSlot(key) : 0;
    }

    /** The session with this slot's primary, unless that is down. */
    public @Nullable RedisSession session(int slot) {
        RedisServer primary = primaryOf(slot);
        return primary == null ? null : primary.serving();
    }

    /** The commands of this key's primary. They follow no redirection. */
    public RedisAsyncCommands<byte[], byte[]> commands(byte[] key) {
        return serving(primaryOf(slotOf(key))).commands();
    }

    /** A session with each primary. Throws if one is down. */
    public List<RedisSession> sessions() {
        List<RedisServer> all = primaries();
        return all.isEmpty()
                ? List.of(serving(null))
                : all.stream().map(this::serving).toList();
    }

    /** INFO from each primary. Throws if one is down. */
    public List<Properties> info() {
        return sessions().stream()
                .map(session -> Converters.toProperties(
                        RedisServer.ask(session.commands().info())))
                .toList();
    }

    /** Changes when any server that takes writes restarts or is replaced. */
    public String incarnation() {
        return sessions().stream().map(RedisSession::incarnation).sorted().collect(joining(","));
    }

    private RedisSession serving(@Nullable RedisServer server) {
        RedisSession session = server == null ? null : server.serving();
        if (session == null) {
            throw new TransientDataAccessResourceException(
                    "Redis " + problemOf(server) + ". Check spring.data.redis and the server.");
        }
        return session;
    }

    /** Runs the task now, and soon after any change to what {@link #session} returns. */
    public void onChange(Runnable task) {
        onChange = task;
        task.run();
    }

    public CompletionStage<?> publish(byte[] channel, byte[] message) {
        return serving(channelServer).commands().publish(channel, message);
    }

    /** Stays subscribed for as long as this link lives. Messages sent while it is disconnected are lost. Call it once. */
    public void subscribe(byte[] channel, Consumer<byte[]> listener, Runnable resubscribed) {
        closer.add(new ChannelSubscription(client, () -> channelServer, rerouted, channel, listener, resubscribed));
    }

    /** Whether a command failed because its slot is, or is going, elsewhere. If it has gone, the link looks for it. */
    public boolean isRedirection(Throwable failure, int slot) {
        String message = String.valueOf(failure.getMessage());
        RedisServer asked = primaryOf(slot);
        if (asked != null && message.startsWith("MOVED ")) {
            topology.outdated(asked);
            news.ring();
        }
        return message.startsWith("MOVED ") || message.startsWith("ASK ") || message.startsWith("TRYAGAIN ");
    }

    @Nullable
    RedisServer primaryOf(int slot) {
        return routes.bySlot()[slot];
    }

    List<RedisServer> primaries() {
        return routes.primaries();
    }

    /** The server that an error such as {@code ASK 3999 10.0.0.1:6379} names. */
    RedisServer targetOf(String redirection, RedisServer from) {
        int colon = redirection.lastIndexOf(':');
        String host = redirection.substring(redirection.lastIndexOf(' ') + 1, colon);
        return servers.at(address.server(
                host.isEmpty() ? from.uri.getHost() : host, Integer.parseInt(redirection.substring(colon + 1))));
    }

    String problemOf(@Nullable RedisServer server) {
        return server == null ? topology.problem() : "at " + RedisAddress.nameOf(server.uri) + " " + server.problem();
    }

    /** All that keeps servers from serving now. */
    String problems() {
        return Stream.concat(
                        primaries().isEmpty() ? Stream.of(topology.problem()) : Stream.empty(),
                        servers.all().stream().map(RedisServer::problem))
                .collect(joining("; "));
    }

    long downSince(@Nullable RedisServer server) {
        return server == null ? routedAt : server.downSince();
    }

    long confirmedAt() {
        return topology.confirmedAt();
    }

    private void follow() {
        try {
            route(topology.ranges());
        } finally {
            List<RedisServer> primaries = primaries();
            // Notices keep their order as long as they go through one node.
            RedisServer current = channelServer;
            if (current == null || current.serving() == null || !primaries.contains(current)) {
                channelServer = primaries.stream()
                        .min(Comparator.comparing(server -> server.serving() == null))
                        .orElse(null);
            }
            var state = new ArrayList<Object>(routes.ranges());
            primaries.forEach(server -> state.add(Optional.ofNullable(server.serving())));
            if (!state.equals(reported)) {
                reported = state;
                rerouted.ring();
                onChange.run();
            }
            servers.releaseUnwanted(primaries);
        }
    }

    private void route(List<Topology.Range> ranges) {
        if (!ranges.equals(routes.ranges())) {
            var bySlot = new RedisServer[slots()];
            ranges.forEach(range -> Arrays.fill(bySlot, range.first(), range.last() + 1, range.primary()));
            routedAt = System.nanoTime();
            routes = new Routes(
                    ranges,
                    ranges.stream().map(Topology.Range::primary).distinct().toList(),
                    bySlot);
        }
    }

    @Override
    public void close() {
        closer.close();
    }
}
