package io.tieredstore.redis;

import io.tieredstore.support.Chore;
import io.tieredstore.support.TieredConfigurationException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Knows whether the Redis behind a link keeps what it is given. Each new connection is checked before it is used. */
final class Durability implements AutoCloseable {

    private static final Duration POLL_EVERY = Duration.ofMillis(25);
    private static final long CHECK_EVERY_NANOS = Duration.ofSeconds(2).toNanos();
    private static final Duration WAIT_AT_START = Duration.ofSeconds(3);

    private static final Pattern REFUSAL = Pattern.compile("WRONGPASS|NOAUTH|NOPERM|cluster support disabled");

    private record Verdict(
            long connectedAt, long checkedAt, @Nullable TieredConfigurationException fault) {}

    private final RedisLink link;
    private final String property;
    private final CountDownLatch checked = new CountDownLatch(1);
    private final Chore chore;
    private volatile @Nullable Verdict verdict;

    Durability(RedisLink link, String property) {
        this.link = link;
        this.property = property;
        this.chore = Chore.every(POLL_EVERY, "redis-durability", this::check);
    }

    /** Throws if Redis is unfit. One that does not answer in time passes for now. */
    void checkAtStart() {
        try {
            boolean unused = checked.await(WAIT_AT_START.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        Matcher refusal = REFUSAL.matcher(link.connectFailure());
        if (refusal.find()) {
            throw new TieredConfigurationException(
                    "The Redis at " + property + " refuses the connection: " + refusal.group() + ".",
                    "Correct its user and password, and whether it is set up as a cluster.");
        }
        TieredConfigurationException fault = fault();
        if (fault != null) {
            throw fault;
        }
    }

    /** Whether the present connection has been checked, with whatever result. */
    boolean isChecked() {
        Verdict latest = verdict;
        return latest != null && latest.connectedAt() == link.connectedAt();
    }

    @Nullable
    TieredConfigurationException fault() {
        Verdict latest = verdict;
        return latest != null && latest.connectedAt() == link.connectedAt() ? latest.fault() : null;
    }

    private void check() {
        Verdict latest = verdict;
        long connectedAt = link.connectedAt();
        if (!link.isConnected()
                || (latest != null && isChecked() && System.nanoTime() - latest.checkedAt() < CHECK_EVERY_NANOS)) {
            return;
        }
        List<Properties> servers = link.info("default");
        // While it reads its append-only file back, Redis reports that it has none.
        if (servers.stream().noneMatch(info -> "1".equals(info.getProperty("loading")))) {
            verdict = new Verdict(connectedAt, System.nanoTime(), findFault(servers));
            checked.countDown();
        }
    }

    private @Nullable TieredConfigurationException findFault(List<Properties> servers) {
        for (Properties info : servers) {
            if ("1".equals(info.getProperty("cluster_enabled")) && !link.isCluster()) {
                return new TieredConfigurationException(
                        "The Redis at " + property + " is a node of a cluster.",
                        "Set tiered.counters.redis.cluster=true, or spring.data.redis.cluster.nodes.");
            }
            String policy = info.getProperty("maxmemory_policy", "");
            if (policy.startsWith("allkeys")) {
                return unfit("can evict them: its maxmemory-policy is " + policy, "maxmemory-policy noeviction");
            }
            if (!"1".equals(info.getProperty("aof_enabled"))) {
                return unfit("would lose them in a restart: its appendonly is no", "appendonly yes");
            }
        }
        return null;
    }

    private TieredConfigurationException unfit(String problem, String setting) {
        return new TieredConfigurationException(
                "The Redis at " + property + " holds counters or membership, and " + problem + ".",
                "Set '" + setting + "' on it, or name another Redis for them in tiered.counters.redis.url.");
    }

    @Override
    public void close() {
        chore.close();
    }
}
