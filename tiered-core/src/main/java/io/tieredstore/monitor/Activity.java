package io.tieredstore.monitor;

import io.micrometer.core.instrument.Tags;
import io.tieredstore.support.Meters;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * This instance's counters and gauges at one moment. It is read without asking any server.
 *
 * @param instance differs between instances, and after a restart, at which all counts begin again
 */
public record Activity(
        String instance,
        Instant time,
        List<Reads> reads,
        List<Binlog> databus,
        List<PoolUse> pools,
        List<Refusal> refusals) {

    /**
     * The keys of one entity or index, by the tier that answered. For an entity of counters alone, their Redis is the shared tier.
     *
     * @param proven null if it is not cached
     */
    public record Reads(
            String entity,
            long local,
            long shared,
            long mysql,
            @Nullable Boolean proven,
            long localBytes) {}

    /**
     * The Databus of one database.
     *
     * @param leader whether this instance follows its binlog, or null if its server is listed under another database
     * @param lagSeconds null while it is unknown
     */
    public record Binlog(
            String database,
            @Nullable Boolean leader,
            @Nullable Double lagSeconds,
            long gaps) {}

    public record PoolUse(String database, String pool, int active, int max, int waiting) {}

    public record Refusal(String method, String reason, long count) {}

    private static final String READS = "tiered.reads";
    private static final String COUNTER_READS = "tiered.counters.reads";

    static Activity of(String instance, Meters meters) {
        var values = new Values(meters);
        return new Activity(
                instance,
                Instant.now(),
                Stream.concat(meters.read(READS).stream(), meters.read(COUNTER_READS).stream())
                        .map(reading -> reading.tag("entity"))
                        .distinct()
                        .sorted()
                        .map(values::reads)
                        .toList(),
                meters.read("tiered.databus.lag").stream().map(values::binlog).toList(),
                meters.read("tiered.pool.active").stream().map(values::pool).toList(),
                meters.read("tiered.refusals").stream()
                        .map(reading ->
                                new Refusal(reading.tag("method"), reading.tag("reason"), (long) reading.value()))
                        .toList());
    }

    /** Reads each meter once. */
    private static final class Values {

        private final Meters meters;
        private final Map<String, Map<Tags, Double>> byName = new HashMap<>();

        Values(Meters meters) {
            this.meters = meters;
        }

        Reads reads(String entity) {
            Tags tags = Tags.of("entity", entity);
            if (find(READS, tags.and("tier", "local")).isEmpty()) {
                return new Reads(
                        entity,
                        count(COUNTER_READS, tags.and("tier", "local")),
                        count(COUNTER_READS, tags.and("tier", "redis")),
                        0,
                        null,
                        0);
            }
            return new Reads(
                    entity,
                    count(READS, tags.and("tier", "local")),
                    count(READS, tags.and("tier", "shared")),
                    count(READS, tags.and("tier", "mysql")),
                    flag("tiered.cache.proven", tags),
                    count("tiered.cache.local.bytes", tags));
        }

        Binlog binlog(Meters.Reading lag) {
            return new Binlog(
                    lag.tag("database"),
                    flag("tiered.databus.leader", lag.tags()),
                    Double.isFinite(lag.value()) ? lag.value() : null,
                    count("tiered.databus.gaps", lag.tags()));
        }

        PoolUse pool(Meters.Reading active) {
            return new PoolUse(
                    active.tag("database"),
                    active.tag("pool"),
                    (int) active.value(),
                    (int) count("tiered.pool.max", active.tags()),
                    (int) count("tiered.pool.waiting", active.tags()));
        }

        private @Nullable Boolean flag(String name, Tags tags) {
            return find(name, tags).map(value -> value == 1).orElse(null);
        }

        private long count(String name, Tags tags) {
            return find(name, tags).orElse(0.0).longValue();
        }

        private Optional<Double> find(String name, Tags tags) {
            Map<Tags, Double> all = byName.computeIfAbsent(
                    name,
                    n -> meters.read(n).stream()
                            .collect(Collectors.toMap(
                                    Meters.Reading::tags, Meters.Reading::value, (older, newer) -> newer)));
            return Optional.ofNullable(all.get(tags)).filter(Double::isFinite);
        }
    }
}
