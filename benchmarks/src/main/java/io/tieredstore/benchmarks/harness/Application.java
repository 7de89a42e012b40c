package io.tieredstore.benchmarks.harness;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.data.annotation.Id;

/** A running Spring Boot application with the starter's defaults, the Databus and Micrometer. */
public final class Application implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(5);
    private static final long CAUGHT_UP_NANOS = Duration.ofMillis(200).toNanos();
    private static final List<String> TIERS = List.of("local", "shared", "mysql");

    private final Schema schema;
    private final ConfigurableApplicationContext context;

    /** A cached row whose change shows how far the Databus has come. */
    @Sharded(name = "marker", shards = 1)
    public record Marker(@Id Long id, long turn) {}

    public interface Markers extends TieredRepository<Marker, Long> {}

    @EnableAutoConfiguration
    static class Beans {
        @Bean
        MeterRegistry meters() {
            return new SimpleMeterRegistry();
        }
    }

    Application(Schema schema, int redisPort, Class<?> repository, String... properties) {
        this.schema = schema;
        this.context = new SpringApplicationBuilder(Beans.class)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .initializers((GenericApplicationContext beans) ->
                        AutoConfigurationPackages.register(beans, repository.getPackageName()))
                .properties(
                        "tiered.devservices.enabled=false",
                        "logging.level.root=WARN",
                        "spring.datasource.url=" + schema.url(),
                        "spring.datasource.username=" + schema.username(),
                        "spring.datasource.password=" + schema.password(),
                        "spring.data.redis.host=" + Bench.HOST,
                        "spring.data.redis.port=" + redisPort)
                .properties(properties)
                .run();
        get(Markers.class).save(new Marker(1L, 0));
    }

    public <T> T get(Class<T> type) {
        return context.getBean(type);
    }

    /** Keys of this entity that the tier has answered: "local", "shared" or "mysql". */
    public long reads(String entity, String tier) {
        return (long) get(MeterRegistry.class)
                .get("tiered.reads")
                .tags("entity", entity, "tier", tier)
                .functionCounter()
                .count();
    }

    /** Measures, and fails unless this tier, and no other, answered the entity's reads meanwhile. */
    public Result answeredBy(String entity, String tier, Supplier<Result> measurement) {
        return countingReads(
                entity,
                measurement,
                answered -> answered.forEach((name, keys) -> Bench.check(
                        name.equals(tier) == (keys > 0),
                        "Only the " + tier + " tier should answer for " + entity + ", but the keys came from "
                                + answered)));
    }

    /** Measures, and lets {@code check} see how many of the entity's keys each tier answered meanwhile. */
    public Result countingReads(String entity, Supplier<Result> measurement, Consumer<Map<String, Long>> check) {
        var answered = new LinkedHashMap<String, Long>();
        TIERS.forEach(tier -> answered.put(tier, reads(entity, tier)));
        Result result = measurement.get();
        answered.replaceAll((tier, before) -> reads(entity, tier) - before);
        check.accept(answered);
        return result.withDetails(List.of("our keys of " + entity + " by tier: " + answered));
    }

    /** Waits until the caches are proven and the Databus has handled all that was committed before. */
    public void awaitDatabus() {
        Markers markers = get(Markers.class);
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        long start;
        // A slow answer may only mean that the cached marker grew too old, so it takes a quick one.
        do {
            await(this::isProven, deadline);
            long turn = markers.findById(1L).orElseThrow().turn();
            schema.sql().update("UPDATE marker_0000 SET turn = turn + 1");
            start = System.nanoTime();
            await(() -> markers.findById(1L).orElseThrow().turn() != turn, deadline);
        } while (System.nanoTime() - start > CAUGHT_UP_NANOS || !isProven());
    }

    private boolean isProven() {
        return get(MeterRegistry.class).get("tiered.cache.proven").gauges().stream()
                .allMatch(gauge -> gauge.value() == 1);
    }

    private static void await(BooleanSupplier condition, long deadline) {
        do {
            Bench.check(System.nanoTime() - deadline < 0, "The Databus has not caught up within " + PATIENCE);
            Waits.pause(Duration.ofMillis(5));
        } while (!condition.getAsBoolean());
    }

    @Override
    public void close() {
        context.close();
    }
}
