package io.tieredstore.test;

import io.tieredstore.autoconfigure.TieredAutoConfiguration;
import io.tieredstore.autoconfigure.TieredProperties;
import io.tieredstore.engine.Engine;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AbstractDependsOnBeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.ConfigurableEnvironment;

@AutoConfiguration(after = TieredAutoConfiguration.class)
final class TestStoreAutoConfiguration {
    @Bean
    DisposableServers tieredDisposableServers(ConfigurableEnvironment environment) {
        return new DisposableServers(environment);
    }

    // So that a test that is aimed at other servers is refused before a table is made there.
    @Bean
    static BeanFactoryPostProcessor tieredConnectionsFollowServerCheck() {
        return new AbstractDependsOnBeanFactoryPostProcessor(DataSource.class, "tieredDisposableServers") {};
    }

    @Bean
    static BeanPostProcessor tieredDataSourceCheck(ObjectProvider<DisposableServers> servers) {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                if (bean instanceof DataSource dataSource) {
                    servers.getObject().check(name, dataSource);
                }
                return bean;
            }
        };
    }

    // Never lazy, or the application's runners would work on a Redis that is then refused.
    @Bean
    @Lazy(false)
    TestStore tieredTestStore(
            Engine engine, DisposableServers servers, ProductionLayout production, TieredProperties properties) {
        return new TestStore(engine, servers, production, properties);
    }
}
