package io.tieredstore.autoconfigure;

import io.micrometer.core.instrument.MeterRegistry;
import io.tieredstore.engine.Engine;
import io.tieredstore.entity.EntityStore;
import io.tieredstore.repository.internal.TieredRepositoryFactoryBean;
import io.tieredstore.support.Meters;
import io.tieredstore.support.TieredConfigurationException;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.ConfigurableEnvironment;

/** Once all beans exist: checks what only then can be checked, adds listeners and flows, and starts the background work. */
record EngineStart(
        Engine engine,
        ConfiguredEntityStores stores,
        TieredProperties properties,
        ConfigurableListableBeanFactory beans,
        ConfigurableEnvironment environment,
        Meters meters)
        implements SmartInitializingSingleton {

    @Override
    public void afterSingletonsInstantiated() {
        TieredDefaults.checkDataSource(environment, properties.databases().keySet(), engine.catalogDatabase());
        // Also under lazy initialization: a wrong entity must stop start-up, not the first request.
        beans.getBeansOfType(TieredRepositoryFactoryBean.class);
        TieredConfigurationException.explaining("Tiered Store", this::start);
    }

    private Engine start() {
        ListenerMethods.find(beans, type -> ((EntityStore<?>) stores.of(type)).entity())
                .forEach(engine.subscriptions()::add);
        properties.databus().flows().forEach(stores::addFlow);
        stores.checkAllPropertiesAreUsed();
        beans.getBeanProvider(MeterRegistry.class).ifUnique(meters::bindTo);
        engine.start();
        return engine;
    }
}
