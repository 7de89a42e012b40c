package io.tieredstore.autoconfigure;

import io.micrometer.observation.ObservationRegistry;
import io.tieredstore.support.TieredConfigurationException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ClassUtils;

/** Whether repository calls are observed, and the registry, which is found late because its handlers may use repositories. */
final class Observations implements Supplier<ObservationRegistry>, SmartInitializingSingleton {
    private static final String TRACER = "io.micrometer.tracing.Tracer";

    private final ConfigurableListableBeanFactory beans;
    private final boolean on;
    private volatile ObservationRegistry registry = ObservationRegistry.NOOP;

    Observations(@Nullable Boolean enabled, ConfigurableListableBeanFactory beans) {
        this.beans = beans;
        boolean hasRegistry = has(ObservationRegistry.class);
        if (Boolean.TRUE.equals(enabled) && !hasRegistry) {
            throw new TieredConfigurationException(
                    "tiered.observations.enabled is true, but the application has no ObservationRegistry.",
                    "Add spring-boot-starter-actuator, or declare such a bean.");
        }
        ClassLoader loader = beans.getBeanClassLoader();
        this.on = enabled != null
                ? enabled
                : hasRegistry
                        && ClassUtils.isPresent(TRACER, loader)
                        && has(ClassUtils.resolveClassName(TRACER, loader));
    }

    private boolean has(Class<?> type) {
        return BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type, true, false).length > 0;
    }

    boolean areOn() {
        return on;
    }

    @Override
    public void afterSingletonsInstantiated() {
        if (on) {
            registry = beans.getBean(ObservationRegistry.class);
        }
    }

    @Override
    public ObservationRegistry get() {
        return registry;
    }
}
