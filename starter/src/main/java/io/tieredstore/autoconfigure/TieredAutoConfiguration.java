package io.tieredstore.autoconfigure;

import io.micrometer.core.instrument.MeterRegistry;
import io.tieredstore.engine.Engine;
import io.tieredstore.id.Ids;
import io.tieredstore.repository.internal.TieredRepositoryFactoryBean;
import io.tieredstore.support.Meters;
import javax.sql.DataSource;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Starts the engine, and a repository for each {@link TieredRepository} in the application's packages. */
@AutoConfiguration
@EnableConfigurationProperties(TieredProperties.class)
public final class TieredAutoConfiguration {

    // The application's registry may depend on beans that use repositories, so it is attached later.
    private final Meters meters = new Meters();

    @Bean
    Engine tieredEngine(
            TieredProperties properties,
            ObjectProvider<DataSource> dataSource,
            ObjectProvider<JdbcConnectionDetails> details,
            ObjectProvider<LettuceConnectionFactory> redis) {
        return new Engine(
                EngineSettingsReader.read(
                        properties, dataSource.getIfUnique(), details.getIfUnique(), redis.getIfUnique()),
                meters);
    }

    // Before the properties are bound, because Boot's report of a failed binding shows the value.
    @Bean
    static BeanFactoryPostProcessor tieredPropertySpelling(Environment environment) {
        return beans -> PropertySpelling.check(environment);
    }

    @Bean(destroyMethod = "")
    Ids tieredIds(Engine engine) {
        return engine.ids();
    }

    @Bean
    ConfiguredEntityStores tieredEntityStores(Engine engine, TieredProperties properties) {
        return new ConfiguredEntityStores(engine, properties.entities());
    }

    @Bean
    SmartInitializingSingleton tieredStart(
            Engine engine,
            ConfiguredEntityStores stores,
            ListableBeanFactory beans,
            ObjectProvider<MeterRegistry> registry) {
        return () -> {
            // Also under lazy initialization: a wrong entity must stop start-up, not the first request.
            beans.getBeansOfType(TieredRepositoryFactoryBean.class);
            stores.checkAllPropertiesAreUsed();
            registry.ifUnique(meters::bindTo);
            engine.start();
        };
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnMissingBean(TieredRepositoryFactoryBean.class)
    @Import(AutoConfiguredRepositories.class)
    static class Repositories {}
}
