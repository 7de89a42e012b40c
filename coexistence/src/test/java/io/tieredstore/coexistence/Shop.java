package io.tieredstore.coexistence;

import io.micrometer.tracing.test.simple.SimpleTracer;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails;
import org.springframework.context.annotation.Bean;

/** Finds its servers only through the beans that {@code @ServiceConnection} and Docker Compose would supply. */
@SpringBootApplication
class Shop {
    public static void main(String[] arguments) {
        SpringApplication.run(Shop.class, arguments);
    }

    @Bean
    JdbcConnectionDetails sql(
            @Value("${shop.url}") String url,
            @Value("${shop.username}") String username,
            @Value("${shop.password}") String password) {
        return new JdbcConnectionDetails() {
            @Override
            public String getJdbcUrl() {
                return url;
            }

            @Override
            public String getUsername() {
                return username;
            }

            @Override
            public String getPassword() {
                return password;
            }
        };
    }

    @Bean
    DataRedisConnectionDetails redis(
            @Value("${shop.redis-port}") int port, @Value("${shop.password}") String password) {
        return new DataRedisConnectionDetails() {
            @Override
            public Standalone getStandalone() {
                return Standalone.of("127.0.0.1", port);
            }

            @Override
            public String getPassword() {
                return password;
            }
        };
    }

    @Bean
    SimpleTracer tracer() {
        return new SimpleTracer();
    }
}
