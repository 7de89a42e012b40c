package io.tieredstore.redis;

import io.tieredstore.support.TieredConfigurationException;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Judges whether the servers behind a link keep what they are given. */
final class Durability {

    private static final Duration WAIT_AT_START = Duration.ofSeconds(3);
    private static final Pattern REFUSAL = Pattern.compile(
            "WRONGPASS|NOAUTH|NOPERM(?:[^']{0,200}'[a-z|]+' command)?|cluster support disabled|No such master|SSLHandshakeException");

    private final RedisLink link;
    private final String property;

    Durability(RedisLink link, String property) {
        this.link = link;
        this.property = property;
    }

    /** Throws if Redis is unfit. One that does not answer in time passes for now. */
    void checkAtStart() {
        long start = System.nanoTime();
        while (!areAllServing() && System.nanoTime() - start < WAIT_AT_START.toNanos()) {
            Waits.pause(Duration.ofMillis(10));
        }
        Matcher refusal = REFUSAL.matcher(link.problems());
        if (!areAllServing() && refusal.find()) {
            throw new TieredConfigurationException(
                    "The Redis at " + property + " refuses the connection: " + refusal.group() + ".",
                    "Correct its user, password and certificates, and those of any sentinels, the name of their"
                            + " master, and whether it is set up as a cluster.");
        }
        TieredConfigurationException fault = fault();
        if (fault != null) {
            throw fault;
        }
    }

    boolean areAllServing() {
        List<RedisServer> primaries = link.primaries();
        return !primaries.isEmpty() && primaries.stream().allMatch(server -> server.serving() != null);
    }

    @Nullable
    TieredConfigurationException fault() {
        for (RedisServer server : link.primaries()) {
            RedisSession session = server.serving();
            TieredConfigurationException fault = session == null ? null : faultOf(session.info());
            if (fault != null) {
                return fault;
            }
        }
        return null;
    }

    @Nullable
    TieredConfigurationException faultOf(ServerInfo info) {
        // While it reads its append-only file back, Redis reports that it has none.
        if (info.loading()) {
            return null;
        }
        if (info.cluster() && !link.isCluster()) {
            return new TieredConfigurationException(
                    "The Redis at " + property + " is a node of a cluster.",
                    "List it in " + property + ".cluster.nodes.");
        }
        if (info.evictionPolicy().startsWith("allkeys")) {
            return unfit(
                    "can evict them: its maxmemory-policy is " + info.evictionPolicy(), "maxmemory-policy noeviction");
        }
        return info.appendOnly() ? null : unfit("would lose them in a restart: its appendonly is no", "appendonly yes");
    }

    private TieredConfigurationException unfit(String problem, String setting) {
        return new TieredConfigurationException(
                "The Redis at " + property + " holds counters or membership, and " + problem + ".",
                "Set '" + setting + "' on it, or name another Redis for them in tiered.counters.redis.url.");
    }
}
