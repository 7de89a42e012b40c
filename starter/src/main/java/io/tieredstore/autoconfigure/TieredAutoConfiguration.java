package io.tieredstore.autoconfigure;

import io.tieredstore.engine.Engine;
import io.tieredstore.flow.CounterFlows;
import io.tieredstore.id.Ids;
import io.tieredstore.listener.Listeners;
import io.tieredstore.model.Conversions;
import io.tieredstore.ops.TieredOperations;
import io.tieredstore.repository.TieredConversions;
import io.tieredstore.repository.internal.TieredRepositoryFactoryBean;
import io.tieredstore.sql.Transactions;
import io.tieredstore.support.Meters;
import io.tieredstore.support.TieredConfigurationException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;

/** Starts the engine, and a repository for each {@link TieredRepository} in the application's packages. */
@AutoConfiguration(afterName = "org.springframework.boot.data.jpa.autoconfigure.DataJpaRepositoriesAutoConfiguration")
@EnableConfigurationProperties({TieredProperties.class, MonitoringProperties.class, OperationProperties.class})
public final class TieredAutoConfiguration {

    // The application's registry may depend on beans that use repositories, so it is attached later.
    private final Meters meters = new Meters();

    // Not injected, because the transaction manager must not depend on the engine.
    private volatile @Nullable Transactions transactions;

    @Bean
    TransactionExecutionListener tieredTransactionListener() {
        return new TransactionExecutionListener() {
            @Override
            public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
                Transactions known = transactions;
                if (known != null && failure == null) {
                    known.noteBegin();
                }
            }
        };
    }

    @Bean
    Conversions tieredConverters(ObjectProvider<TieredConversions> declared) {
        return Conversions.of(declared.orderedStream()
                .flatMap(bean -> bean.converters().stream())
                .toList());
    }

    // After Flyway and Liquibase, which refuse a schema that has tables and no history.
    @Bean
    @DependsOnDatabaseInitialization
    Engine tieredEngine(
            TieredProperties properties,
            MonitoringProperties monitoring,
            OperationProperties operations,
            Conversions conversions,
            ConfigurableListableBeanFactory beans,
            ObjectProvider<DataSource> dataSource,
            ObjectProvider<JdbcConnectionDetails> details,
            ObjectProvider<LettuceConnectionFactory> redis,
            ObjectProvider<SslBundles> bundles) {
        Engine engine = TieredConfigurationException.explaining(
                "Tiered Store",
                () -> new Engine(
                        EngineSettingsReader.read(
                                properties,
                                dataSource.getIfUnique(),
                                details.getIfUnique(),
                                redis.getIfUnique(),
                                bundles.getIfUnique()),
                        monitoring.settings(),
                        operations.settings(
                                () -> DeclaredRepositories.tables(beans, properties.entities(), conversions)),
                        meters));
        transactions = engine.transactions();
        return engine;
    }

    // Before the properties are bound, because Boot's report of a failed binding shows the value.
    @Bean
    static BeanFactoryPostProcessor tieredPropertySpelling(Environment environment) {
        return beans -> PropertySpelling.check(environment);
    }

    @Bean
    TieredOperations tieredOperations(Engine engine) {
        return engine.operations();
    }

    @Bean(destroyMethod = "")
    Ids tieredIds(Engine engine) {
        return engine.ids();
    }

    @Bean(destroyMethod = "")
    Listeners tieredListeners(Engine engine) {
        return engine.subscriptions();
    }

    @Bean(destroyMethod = "")
    CounterFlows tieredCounterFlows(Engine engine) {
        return engine.flows();
    }

    @Bean
    ListenerLifecycle tieredListenerLifecycle(Engine engine) {
        return new ListenerLifecycle(engine.subscriptions());
    }

    @Bean
    Observations tieredObservations(MonitoringProperties properties, ConfigurableListableBeanFactory beans) {
        return new Observations(properties.observations().enabled(), beans);
    }

    @Bean
    ConfiguredEntityStores tieredEntityStores(
            Engine engine, TieredProperties properties, Conversions conversions, Observations observations) {
        return new ConfiguredEntityStores(engine, properties.entities(), conversions, observations);
    }

    @Bean
    EngineStart tieredStart(
            Engine engine,
            ConfiguredEntityStores stores,
            TieredProperties properties,
            ConfigurableListableBeanFactory beans,
            ConfigurableEnvironment environment) {
        return new EngineStart(engine, stores, properties, beans, environment, meters);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnMissingBean(TieredRepositoryFactoryBean.class)
    @Import(AutoConfiguredRepositories.class)
    static class Repositories {}
}
