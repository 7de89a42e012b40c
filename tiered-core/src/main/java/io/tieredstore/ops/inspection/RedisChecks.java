package io.tieredstore.ops.inspection;

import io.tieredstore.cache.Caches;
import io.tieredstore.monitor.Secrets;
import io.tieredstore.redis.DurableRedis;
import io.tieredstore.redis.ScriptFailure;
import java.util.HashSet;
import java.util.List;
import java.util.Properties;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks the memory and settings of Redis from INFO alone, since hosted servers often refuse CONFIG. */
final class RedisChecks {

    private static final double NEARLY_FULL = 0.85;
    private static final String MEMORY = "redis-memory";
    private static final String SETTINGS = "redis-settings";
    private static final String CACHE = "the cache's Redis";
    private static final String DURABLE = "the counters' Redis";

    private final Findings findings;

    private RedisChecks(Findings findings) {
        this.findings = findings;
    }

    /** {@code durable} is null if nothing keeps counters or membership. */
    static void run(Caches caches, @Nullable DurableRedis durable, Findings findings) {
        var checks = new RedisChecks(findings);
        var seen = new HashSet<String>();
        if (durable != null) {
            for (Properties info : checks.ask(DURABLE, durable::info, true)) {
                seen.add(info.getProperty("run_id"));
                checks.checkMemory(DURABLE, info, true);
                checks.checkDurable(info, durable.unfitForWrites());
            }
        }
        checks.ask(CACHE, caches::redisInfo, false).stream()
                .filter(info -> !seen.contains(info.getProperty("run_id")))
                .forEach(info -> checks.checkMemory(CACHE, info, false));
    }

    private List<Properties> ask(String subject, Supplier<List<Properties>> info, boolean durable) {
        try {
            return info.get();
        } catch (RuntimeException e) {
            findings.add(
                    durable ? Finding.Severity.CRITICAL : Finding.Severity.WARNING,
                    "redis-down",
                    subject,
                    "It does not answer, so " + (durable ? "counters and membership fail" : "MySQL gets more reads")
                            + ". The reason: " + Secrets.reasonOf(e),
                    "Start it, or mend the network. The instances connect again by themselves.");
            return List.of();
        }
    }

    private void checkMemory(String subject, Properties info, boolean durable) {
        long used = Long.parseLong(info.getProperty("used_memory", "0"));
        long max = Long.parseLong(info.getProperty("maxmemory", "0"));
        boolean evicts = !info.getProperty("maxmemory_policy", "").equals("noeviction");
        String policy = durable ? "noeviction or volatile-lru" : "allkeys-lru";
        if (max == 0) {
            findings.info(
                    SETTINGS,
                    subject,
                    "It has no maxmemory, so it can grow until its machine runs out.",
                    "Set maxmemory, with maxmemory-policy " + policy + ".");
        } else if (used >= NEARLY_FULL * max && (durable || !evicts)) {
            String problem =
                    "It uses " + Findings.number(used >> 10) + " of its " + Findings.number(max >> 10) + " KB. ";
            if (durable) {
                findings.critical(
                        MEMORY,
                        subject,
                        problem
                                + "Once it is full and has nothing to evict, counters and membership cannot be written.",
                        "Raise maxmemory, or give them a Redis of their own in tiered.counters.redis.url.");
            } else {
                findings.warning(
                        MEMORY,
                        subject,
                        problem + "It evicts nothing, so once it is full it caches nothing new.",
                        "Set maxmemory-policy " + policy + ", or raise maxmemory.");
            }
        }
    }

    private void checkDurable(Properties info, @Nullable ScriptFailure unfit) {
        if (unfit != null) {
            findings.critical(
                    SETTINGS, DURABLE, unfit.reason(), "Writes are refused until then, and resume by themselves.");
        }
        if (!info.getProperty("aof_last_write_status", "ok").equals("ok")) {
            findings.critical(
                    SETTINGS,
                    DURABLE,
                    "It cannot write its append-only file.",
                    "Free its disk. Its log has the cause.");
        }
    }
}
