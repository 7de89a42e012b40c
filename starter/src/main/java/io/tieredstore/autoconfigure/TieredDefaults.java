package io.tieredstore.autoconfigure;

import static java.util.Objects.requireNonNull;

import io.tieredstore.support.TieredConfigurationException;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.springframework.boot.EnvironmentPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.data.repository.config.RepositoryConfigurationExtensionSupport;

/** Defaults for other libraries' properties. Anything that the application sets wins. */
final class TieredDefaults implements EnvironmentPostProcessor {

    private static final String SOURCE = "tieredDefaults";

    @Override
    public void postProcessEnvironment(ConfigurableEnvironment environment, SpringApplication application) {
        var defaults = new HashMap<String, Object>();
        // The Databus reports what matters in its own words. Debezium's messages can quote rows.
        defaults.put("logging.level.io.debezium", "OFF");
        Stream.of(
                        "org.apache.kafka.connect",
                        "com.github.shyiko.mysql.binlog",
                        "com.google.code.yanf4j",
                        "remoting",
                        "net.rubyeye.xmemcached")
                .forEach(logger -> defaults.put("logging.level." + logger, "OFF"));
        Stream.of("org.apache.kafka.common.config.AbstractConfig")
                .forEach(logger -> defaults.put("logging.level." + logger, "WARN"));

        // Its one line says that Redis and JPA do not claim a Tiered repository. UnclaimedRepositories logs what nobody
        // claims.
        defaults.put("logging.level." + RepositoryConfigurationExtensionSupport.class.getName(), "WARN");
        // Boot's indicator would take every instance out of service for a lost cache.
        defaults.put("management.health.redis.enabled", "false");

        // @Transactional needs a DataSource, and Boot refuses to start without one.
        Binder binder = Binder.get(environment);
        if (Stream.of("url", "jndi-name", "hikari.jdbc-url")
                .noneMatch(key ->
                        binder.bind("spring.datasource." + key, String.class).isBound())) {
            var databases = new TreeMap<>(binder.bind(
                            "tiered.databases", Bindable.mapOf(String.class, TieredProperties.DatabaseProperties.class))
                    .orElseGet(Map::of));
            databases.values().stream()
                    .filter(database -> database.url() != null)
                    .findFirst()
                    .ifPresent(first -> {
                        defaults.put("management.health.db.enabled", "false");
                        defaults.put("spring.datasource.url", requireNonNull(first.url()));
                        defaults.put("spring.datasource.username", Objects.toString(first.username(), ""));
                        defaults.put("spring.datasource.password", Objects.toString(first.password(), ""));
                    });
        }
        environment.getPropertySources().addLast(new MapPropertySource(SOURCE, defaults));
    }

    /** Refuses a new database whose name has put it first, since the application's own SQL would silently go there. */
    static void checkDataSource(ConfigurableEnvironment environment, Set<String> databases, String catalog) {
        PropertySource<?> defaults = environment.getPropertySources().get(SOURCE);
        String url = defaults == null ? null : (String) defaults.getProperty("spring.datasource.url");
        if (url != null
                && url.equals(environment.getProperty("spring.datasource.url"))
                && !Collections.min(databases).equals(catalog)) {
            throw new TieredConfigurationException(
                    "spring.datasource has been database '" + catalog + "', and would now be '"
                            + Collections.min(databases) + "', which is first by name.",
                    "Set spring.datasource.url, username and password to those of '" + catalog + "'.");
        }
    }
}
