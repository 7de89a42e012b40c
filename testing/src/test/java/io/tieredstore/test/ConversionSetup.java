package io.tieredstore.test;

import io.tieredstore.repository.TieredConversions;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Stands for configuration that repositories need. */
@Configuration(proxyBeanMethods = false)
class ConversionSetup {
    @Bean
    TieredConversions conversions() {
        return TieredConversions.of();
    }
}
