package io.tieredstore.autoconfigure;

import io.tieredstore.actuate.ArgumentsAdvisor;
import io.tieredstore.actuate.TieredEndpoint;
import io.tieredstore.actuate.TieredHealthIndicator;
import io.tieredstore.engine.Engine;
import io.tieredstore.ops.TieredOperations;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.EndpointAccessResolver;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Adds the store to Actuator, if the application has it. */
@AutoConfiguration(after = TieredAutoConfiguration.class)
@ConditionalOnBean(Engine.class)
public final class TieredActuatorAutoConfiguration {

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    @ConditionalOnWebApplication
    static class EndpointConfiguration {

        @Bean
        @ConditionalOnMissingBean
        @ConditionalOnAvailableEndpoint
        TieredEndpoint tieredEndpoint(
                TieredOperations operations, EndpointAccessResolver access, MonitoringProperties properties) {
            return new TieredEndpoint(operations, access, properties.console().showValues());
        }

        @Bean
        @ConditionalOnAvailableEndpoint(TieredEndpoint.class)
        ArgumentsAdvisor tieredEndpointArguments() {
            return new ArgumentsAdvisor();
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnEnabledHealthIndicator.class)
    static class HealthConfiguration {

        @Bean
        @ConditionalOnMissingBean(name = "tieredHealthIndicator")
        @ConditionalOnEnabledHealthIndicator("tiered")
        TieredHealthIndicator tieredHealthIndicator(Engine engine) {
            return new TieredHealthIndicator(engine.monitor());
        }
    }
}
