package io.tieredstore.redis;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.codec.ByteArrayCodec;
import io.tieredstore.support.Alarm;
import io.tieredstore.support.Chore;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a session with one server, and asks it twice a second how it is. This is the circuit breaker: while the server
 * is not a primary that answers, nothing else is sent to it.
 */
final class RedisServer implements AutoCloseable {

    static final Duration PROBE_EVERY = Duration.ofMillis(500);

    private static final Duration RETRY_EVERY = Duration.ofMillis(150);
    private static final long LATE_NANOS = Duration.ofMillis(500).toNanos();
    private static final long NEVER = Long.MIN_VALUE;

    /** Time for the sentinels or the cluster to tell that a missing replica was promoted. */
    private static final long REPLICA_PATIENCE_NANOS = Duration.ofMillis(1500).toNanos();

    final RedisURI uri;
    private final RedisClient client;
    private final RedisAddress address;
    private final LongSupplier confirmedAt;
    private final Alarm changed;
    private final Alarm hurry = new Alarm();
    private final Chore chore;
    private volatile @Nullable RedisSession session;
    private volatile String problem = "is not connected";
    private volatile long downSince = System.nanoTime();
    private volatile long probingSince = NEVER;
    private volatile int expectedReplicas;
    private volatile long replicasChangedAt = System.nanoTime();
    private long allReplicasSeenAt;

    /** {@code changed} rings when it starts or stops serving, unless it stops by being late with an answer. */
    RedisServer(RedisClient client, RedisURI uri, RedisAddress address, LongSupplier confirmedAt, Alarm changed) {
        this.client = client;
        this.uri = uri;
        this.address = address;
        this.confirmedAt = confirmedAt;
        this.changed = changed;
        this.chore = Chore.every(
                () -> session == null ? RETRY_EVERY : PROBE_EVERY,
                hurry,
                "redis-" + RedisAddress.nameOf(uri),
                this::tick);
    }

    /** Its session, if it is a primary that answers. */
    @Nullable
    RedisSession serving() {
        RedisSession current = answering();
        return downSince == NEVER ? current : null;
    }

    /** Its session, whatever its role. */
    @Nullable
    RedisSession answering() {
        RedisSession current = session;
        long asked = probingSince;
        return current != null && current.isOpen() && (asked == NEVER || System.nanoTime() - asked < LATE_NANOS)
                ? current
                : null;
    }

    /** Whether it serves and owes no answer, and so cannot turn out late for half a second. */
    boolean isCalm() {
        return probingSince == NEVER && serving() != null;
    }

    /** While it is not serving: since when, by {@link System#nanoTime()}. */
    long downSince() {
        long since = downSince;
        long asked = probingSince;
        return since != NEVER ? since : asked != NEVER ? asked : System.nanoTime();
    }

    /** While it is not serving: why. */
    String problem() {
        return downSince == NEVER ? "does not answer" : problem;
    }

    /** The replicas that were in step with it, less those that have gone without being promoted. */
    int expectedReplicas() {
        return expectedReplicas;
    }

    long replicasChangedAt() {
        return replicasChangedAt;
    }

    void probeSoon() {
        hurry.ring();
    }

    private void tick() {
        RedisSession current = session;
        probingSince = System.nanoTime();
        try {
            probe(current == null || !current.isOpen() ? connect() : current);
        } catch (RuntimeException e) {
            down("is not connected (" + Chore.describe(e) + ")");
            disconnect();
            throw e;
        } finally {
            probingSince = NEVER;
        }
    }

    private RedisSession connect() {
        if (downSince == NEVER) {
            down("is not connected");
        }
        disconnect();
        var connection = client.connect(ByteArrayCodec.INSTANCE, uri);
        try {
            var opened = new RedisSession(
                    uri, connection, ServerInfo.parse(connection.sync().info()));
            RedisSession.onLoss(connection, () -> {
                // A session that was given up here waits its turn to be retried.
                if (opened.equals(session)) {
                    hurry.ring();
                }
            });
            session = opened;
            return opened;
        } catch (RuntimeException e) {
            RedisSession.close(connection);
            throw e;
        }
    }

    private void probe(RedisSession current) {
        ServerInfo info = ServerInfo.parse(ask(current.commands().info()));
        if (!info.incarnation().equals(current.incarnation())) {
            down("has restarted or changed its role");
            disconnect();
            return;
        }
        countReplicas(info, current.info());
        current.update(info);
        if (info.loading()) {
            down("is loading its data");
        } else if (address.isCluster() && !ask(current.commands().clusterInfo()).contains("cluster_state:ok")) {
            down("says that the cluster is down");
        } else if (!info.primary()) {
            down("is a replica");
            if (address.isSingle()) {
                // Its name may lead to the new primary by now.
                disconnect();
            }
        } else if (downSince != NEVER) {
            downSince = NEVER;
            changed.ring();
        }
    }

    static <R> R ask(Future<R> reply) {
        return Waits.await(reply, RedisAddress.CONNECT_TIMEOUT, "Redis");
    }

    private void countReplicas(ServerInfo info, ServerInfo before) {
        long now = System.nanoTime();
        if (info.replicas() != before.replicas() || downSince != NEVER) {
            replicasChangedAt = now;
        }
        if (info.replicas() >= expectedReplicas
                || !info.primary()
                || confirmedAt.getAsLong() - allReplicasSeenAt > REPLICA_PATIENCE_NANOS) {
            expectedReplicas = info.replicas();
            allReplicasSeenAt = now;
        }
    }

    private void down(String why) {
        problem = why;
        downSince = downSince();
        changed.ring();
    }

    private void disconnect() {
        RedisSession current = session;
        session = null;
        if (current != null) {
            current.close();
        }
    }

    @Override
    public void close() {
        chore.close();
        disconnect();
    }
}
