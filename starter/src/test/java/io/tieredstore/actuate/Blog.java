package io.tieredstore.actuate;

import io.tieredstore.annotation.Cached;
import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.OnChange;
import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.listener.Change;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TestDatabase;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.data.annotation.Id;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;

/** The web application of these tests, on two databases. */
final class Blog {

    static final String SECRET_VALUE = "secret-value";
    static final String MARKUP = "<img src=x onerror=\"document.title='run'\">";

    @Sharded(shards = 8, period = ShardPeriod.MONTH)
    @IndexContent(owner = "authorId")
    record Post(@Id Long id, long authorId, String text) {}

    interface Posts extends TieredRepository<Post, Long> {
        long countByAuthorId(long authorId);
    }

    @Sharded(shards = 2)
    @Cached(local = false)
    record Account(@Id String id, String bio) {}

    interface Accounts extends TieredRepository<Account, String> {}

    static class Mailer {
        volatile boolean broken = true;

        @OnChange(name = "welcome-mail", attempts = 1)
        void on(Change<Account> change) {
            if (broken && change.after() != null && change.after().bio().contains(SECRET_VALUE)) {
                throw new IllegalStateException("Cannot send " + change.after().bio());
            }
        }
    }

    /** A login for everything, and CSRF protection in its usual form or that for single-page applications. */
    static class Security {
        @Bean
        SecurityFilterChain chain(HttpSecurity http, Environment environment) {
            return http.authorizeHttpRequests(requests -> requests.anyRequest().authenticated())
                    .csrf(environment.containsProperty("test.spa") ? csrf -> csrf.spa() : Customizer.withDefaults())
                    .formLogin(Customizer.withDefaults())
                    .httpBasic(Customizer.withDefaults())
                    .build();
        }
    }

    /** Asks for no login and no token. */
    static class NoSecurity {
        @Bean
        SecurityFilterChain chain(HttpSecurity http) {
            return http.csrf(csrf -> csrf.disable())
                    .headers(headers -> headers.disable())
                    .build();
        }
    }

    final TestDatabase east = Servers.database();
    final TestDatabase west = Servers.database();

    Instance.Builder application() {
        return Instance.of(Posts.class, Accounts.class)
                .withBeans(Mailer.class)
                .database("east", east)
                .database("west", west)
                .with("spring.main.web-application-type", "servlet")
                .with("spring.security.user.name", "ann")
                .with("spring.security.user.password", "test")
                .with("server.address", "127.0.0.1")
                .with("server.port", 0)
                .with("server.shutdown", "immediate")
                .with("server.servlet.context-path", "/blog");
    }

    Instance.Builder exposed() {
        return application().with("management.endpoints.web.exposure.include", "health,tiered");
    }

    static String endpointOf(Instance instance) {
        Environment environment = instance.get(Environment.class);
        return environment.containsProperty("management.server.port")
                ? "http://127.0.0.1:" + environment.getProperty("local.management.port") + "/ops/actuator/tiered"
                : "http://127.0.0.1:" + environment.getProperty("local.server.port") + "/blog/actuator/tiered";
    }
}
