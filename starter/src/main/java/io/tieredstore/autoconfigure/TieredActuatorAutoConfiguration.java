package io.tieredstore.autoconfigure;

import io.tieredstore.actuate.TieredHealthIndicator;
import io.tieredstore.engine.Engine;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Adds the store to Actuator, if the application has it. */
@AutoConfiguration(after = TieredAutoConfiguration.class)
@ConditionalOnBean(Engine.class)
public final class TieredActuatorAutoConfiguration {

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnEnabledHealthIndicator.class)
    @ConditionalOnEnabledHealthIndicator("tiered")
    static class HealthConfiguration {

        @Bean
        @ConditionalOnMissingBean(name = "tieredHealthIndicator")
        TieredHealthIndicator tieredHealthIndicator(Engine engine) {
            return new TieredHealthIndicator(engine.monitor());
        }
    }
}
