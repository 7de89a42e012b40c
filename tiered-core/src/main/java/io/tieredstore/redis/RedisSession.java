package io.tieredstore.redis;

import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.async.RedisAsyncCommands;
import io.tieredstore.support.Combiner;
import io.tieredstore.support.Combiner.Call;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** One connection to one incarnation of a server. It is never reconnected, so whoever holds it knows who answers. */
public final class RedisSession {

    /** How many replicas have all that was written on this connection, and how many were in step right after. */
    record Confirmation(long replicas, int inStep) {}

    // WAIT holds up the whole connection, so it is kept short, and one serves all who wait.
    private static final long REPLICA_WAIT_MILLIS = 100;

    private final String name;
    private final int database;
    private final StatefulRedisConnection<byte[], byte[]> connection;
    private final Combiner<Integer, Confirmation> replication = new Combiner<>("Redis", 100_000, 100_000, this::await);
    private volatile ServerInfo info;

    RedisSession(RedisURI uri, StatefulRedisConnection<byte[], byte[]> connection, ServerInfo info) {
        this.name = RedisAddress.nameOf(uri);
        this.database = uri.getDatabase();
        this.connection = connection;
        this.info = info;
    }

    public RedisAsyncCommands<byte[], byte[]> commands() {
        return connection.async();
    }

    /** The same for all who reach this server, until it restarts or is promoted. */
    String incarnation() {
        return info.incarnation();
    }

    /** The same for all who see the same keys. Notices cross a server's numbered databases, and deletions do not. */
    public String keyspace() {
        return incarnation() + "/" + database;
    }

    ServerInfo info() {
        return info;
    }

    void update(ServerInfo latest) {
        info = latest;
    }

    /** Waits a moment for so many replicas. */
    CompletableFuture<Confirmation> replicated(int replicas) {
        return replication.submit(replicas);
    }

    private CompletionStage<?> await(List<Call<Integer, Confirmation>> calls) {
        int most = calls.stream().mapToInt(Call::request).max().orElseThrow();
        return commands()
                .waitForReplication(most, REPLICA_WAIT_MILLIS)
                .thenCombine(
                        commands().info("replication"),
                        (have, text) -> new Confirmation(have, ServerInfo.replicasInStep(text)))
                .thenAccept(confirmation -> calls.forEach(call -> call.complete(confirmation)));
    }

    boolean isOpen() {
        return connection.isOpen();
    }

    void close() {
        close(connection);
    }

    /** Runs the task, which must not block, when either side closes the connection. */
    static void onLoss(StatefulConnection<?, ?> connection, Runnable task) {
        connection.addListener(new RedisConnectionStateListener() {
            @Override
            public void onRedisDisconnected(RedisChannelHandler<?, ?> lost) {
                task.run();
            }
        });
    }

    // Lettuce closes a broken connection itself, and warns of a second time.
    static void close(StatefulConnection<?, ?> connection) {
        if (!(connection instanceof RedisChannelHandler<?, ?> handler && handler.isClosed())) {
            connection.close();
        }
    }

    @Override
    public String toString() {
        return "Redis at " + name;
    }
}
