package io.tieredstore.test;

import io.tieredstore.annotation.CacheTier;
import io.tieredstore.annotation.Cached;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.repository.TieredRepository;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.data.repository.core.support.AbstractRepositoryMetadata;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;
import org.springframework.test.context.TestContextAnnotationUtils;

/** Takes the application's servers out of its properties, so that the development services start local ones. */
final class LocalServersCustomizerFactory implements ContextCustomizerFactory {
    @Override
    public @Nullable ContextCustomizer createContextCustomizer(
            Class<?> testClass, List<ContextConfigurationAttributes> attributes) {
        return TestContextAnnotationUtils.hasAnnotation(testClass, AutoConfigureTestStore.class)
                ? new Customizer()
                : null;
    }

    /** All are equal, so tests still share contexts. */
    private record Customizer() implements ContextCustomizer {
        @Override
        public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
            context.addBeanFactoryPostProcessor(new Replacement(context.getEnvironment()));
        }
    }

    /** Of this type, so that it runs after every {@code @PropertySource} is read and before the servers are chosen. */
    private record Replacement(ConfigurableEnvironment environment) implements BeanDefinitionRegistryPostProcessor {
        @Override
        public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {}

        @Override
        public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
            var production = ProductionLayout.of(environment);
            beans.registerSingleton("tieredProductionLayout", production);
            ServerProperties.removeFrom(environment);
            var inRedis = new HashMap<String, Object>();
            inMemcached(beans, production)
                    .forEach(key -> inRedis.put("tiered.entities." + key + ".cache.tier", CacheTier.REDIS.name()));
            environment.getPropertySources().addFirst(new MapPropertySource("tieredTestCaches", inRedis));
            // Boot runs schema.sql only on a database that it knows to be temporary.
            environment
                    .getPropertySources()
                    .addLast(new MapPropertySource("tieredTestScripts", Map.of("spring.sql.init.mode", "always")));
        }

        /** There is no embedded memcached. */
        private static Set<String> inMemcached(ConfigurableListableBeanFactory beans, ProductionLayout production) {
            var tiers = new HashMap<String, CacheTier>();
            for (String repository : beans.getBeanNamesForType(TieredRepository.class, true, false)) {
                Class<?> type = AbstractRepositoryMetadata.getMetadata(
                                Objects.requireNonNull(beans.getType(repository, false)))
                        .getDomainType();

                Cached cached = type.getAnnotation(Cached.class);
                if (ShardedEntity.isOne(type) && cached != null) {
                    String name = ShardedEntity.nameOf(type);
                    tiers.put(production.keyOf(name).orElse(ServerProperties.plain(name)), cached.tier());
                }
            }
            production
                    .entities()
                    .forEach((key, entity) ->
                            Optional.ofNullable(entity.cache().tier()).ifPresent(tier -> tiers.put(key, tier)));
            tiers.values().removeIf(tier -> tier != CacheTier.MEMCACHED);
            return tiers.keySet();
        }
    }
}
