package io.tieredstore.testing;

import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.tieredstore.repository.internal.TieredRepositoryFactoryBean;
import io.tieredstore.support.TieredConfigurationException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.support.GenericApplicationContext;

/** One running application with the given repositories, as a user's would be. */
public final class Instance implements AutoCloseable {

    private final ConfigurableApplicationContext context;

    private Instance(ConfigurableApplicationContext context) {
        this.context = context;
    }

    /** An application whose {@code spring.datasource} is this database. */
    public static Builder on(TestDatabase database, Class<?>... repositories) {
        return of(repositories).connection("spring.datasource", database);
    }

    /** An application without a database yet: see {@link Builder#database}. */
    public static Builder of(Class<?>... repositories) {
        return new Builder(List.of(repositories));
    }

    public static ConditionFactory eventually() {
        return await().atMost(Duration.ofSeconds(30))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .pollInSameThread();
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

    /** The tiers that answered this entity's reads during the action. */
    public List<String> tiersDuring(String entity, Runnable action) {
        var before = new LinkedHashMap<String, Long>();
        Stream.of("local", "shared", "mysql").forEach(tier -> before.put(tier, reads(entity, tier)));
        action.run();
        return before.keySet().stream()
                .filter(tier -> reads(entity, tier) > before.get(tier))
                .toList();
    }

    /** The sum of a gauge or counter over all its tags. */
    public double measure(String meter) {
        return get(MeterRegistry.class).get(meter).meters().stream()
                .mapToDouble(found -> found.measure().iterator().next().getValue())
                .sum();
    }

    public boolean isProven() {
        return get(MeterRegistry.class).find("tiered.cache.proven").gauges().stream()
                .allMatch(gauge -> gauge.value() == 1);
    }

    public boolean isLeader() {
        return get(MeterRegistry.class).find("tiered.databus.leader").gauges().stream()
                .anyMatch(gauge -> gauge.value() == 1);
    }

    public Instance awaitProven() {
        eventually().until(this::isProven);
        return this;
    }

    @Override
    public void close() {
        context.close();
    }

    /** Can start any number of identical instances. */
    public static final class Builder {
        private final List<Class<?>> repositories;
        private final List<Class<?>> sources = new ArrayList<>(List.of(Application.class));
        private final Map<String, String> properties = new LinkedHashMap<>();

        private Builder(List<Class<?>> repositories) {
            this.repositories = repositories;
            with("tiered.devservices.enabled", false).with("spring.data.redis.host", "127.0.0.1");
            with("spring.datasource.hikari.minimum-idle", 0).with("logging.level.root", "WARN");
        }

        public Builder with(String property, Object value) {
            properties.put(property, value.toString());
            return this;
        }

        /** Starts quicker, for tests that need no proven cache. */
        public Map<String, String> properties() {
            return Map.copyOf(properties);
        }

        public Builder withoutDatabus() {
            return with("tiered.databus.enabled", false);
        }

        public Builder withBeans(Class<?>... classes) {
            sources.addAll(List.of(classes));
            return this;
        }

        public Builder database(String name, TestDatabase database) {
            return connection("tiered.databases." + name, database);
        }

        private Builder connection(String prefix, TestDatabase database) {
            return with(prefix + ".url", database.url())
                    .with(prefix + ".username", database.server().username())
                    .with(prefix + ".password", database.server().password());
        }

        /** Starts it and waits until its caches are proven. */
        public Instance startProven() {
            Instance instance = start();
            try {
                return instance.awaitProven();
            } catch (RuntimeException e) {
                instance.close();
                throw e;
            }
        }

        /** The reason why it does not start. Fails the test if it does start. */
        public TieredConfigurationException refusal() {
            with("logging.level.org.springframework", "OFF");
            Throwable failure = catchThrowable(() -> start().close());
            for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
                if (cause instanceof TieredConfigurationException refusal) {
                    return refusal;
                }
            }
            throw new AssertionError("Start-up was not refused with a cause and a remedy", failure);
        }

        public Instance start() {
            properties.computeIfAbsent(
                    "spring.data.redis.port",
                    key -> Integer.toString(Servers.redis().port()));
            return new Instance(new SpringApplicationBuilder(sources.toArray(Class<?>[]::new))
                    .web(WebApplicationType.NONE)
                    .bannerMode(Banner.Mode.OFF)
                    .registerShutdownHook(false)
                    .initializers((GenericApplicationContext context) -> {
                        repositories.forEach(repository -> register(context, repository));
                    })
                    .run(properties.entrySet().stream()
                            .map(p -> "--" + p.getKey() + "=" + p.getValue())
                            .toArray(String[]::new)));
        }

        private static void register(GenericApplicationContext context, Class<?> repository) {
            var definition = new RootBeanDefinition(TieredRepositoryFactoryBean.class);
            definition.getConstructorArgumentValues().addGenericArgumentValue(repository);
            definition.getPropertyValues().add("transactionManager", "transactionManager");
            definition.setAttribute(org.springframework.beans.factory.FactoryBean.OBJECT_TYPE_ATTRIBUTE, repository);
            context.registerBeanDefinition(repository.getName(), definition);
        }
    }

    @EnableAutoConfiguration
    static class Application {
        @Bean
        MeterRegistry meters() {
            return new SimpleMeterRegistry();
        }
    }
}
