package io.tieredstore.autoconfigure;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariDataSource;
import io.tieredstore.cache.CacheSettings;
import io.tieredstore.engine.EngineSettings;
import io.tieredstore.id.IdLayout;
import io.tieredstore.sql.DatabaseSettings;
import io.tieredstore.support.TieredConfigurationException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.jdbc.DataSourceUnwrapper;
import org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Turns the properties and the application's own connections into the engine's settings. */
final class EngineSettingsReader {

    private static final String DEFAULT_DATABASE = "default";
    private static final int DEFAULT_POOL_SIZE = 16;

    private EngineSettingsReader() {}

    static EngineSettings read(
            TieredProperties properties,
            @Nullable DataSource dataSource,
            @Nullable JdbcConnectionDetails details,
            @Nullable LettuceConnectionFactory redis,
            @Nullable SslBundles bundles) {
        if (redis == null) {
            throw new TieredConfigurationException(
                    "The application has no single LettuceConnectionFactory.",
                    "Keep Spring Boot's Redis auto-configuration with Lettuce, or mark one factory @Primary.");
        }
        Duration maxStaleness = properties.maxStaleness();
        if (maxStaleness.compareTo(Duration.ofSeconds(1)) < 0 || maxStaleness.compareTo(Duration.ofDays(1)) > 0) {
            throw new TieredConfigurationException(
                    "tiered.max-staleness is " + maxStaleness.toMillis() + " ms.",
                    "Set it from 1s to 1d, with its unit.");
        }
        long heap = Runtime.getRuntime().maxMemory();
        long localBytes = properties.localCacheSize() == null
                ? heap / 10
                : properties.localCacheSize().toBytes();
        if (localBytes < 0 || localBytes >= heap) {
            throw new TieredConfigurationException(
                    "tiered.local-cache-size is " + localBytes + " bytes, and the heap has " + heap + ".",
                    "Set it to a part of the heap, such as 256MB.");
        }
        var ids = properties.ids();
        return new EngineSettings(
                databases(properties, dataSource, details),
                dataSource,
                new IdLayout(ids.epoch(), ids.flagBits(), ids.workerBits(), ids.sequenceBits()),
                new CacheSettings(redis, properties.memcached().servers(), localBytes, maxStaleness),
                CounterSettingsReader.read(properties.counters(), redis, bundles),
                properties.hbase().settings(),
                properties.databus().enabled());
    }

    private static List<DatabaseSettings> databases(
            TieredProperties properties, @Nullable DataSource dataSource, @Nullable JdbcConnectionDetails details) {
        // By name, because the order of properties differs between their sources, and must not between instances.
        var given = new TreeMap<>(properties.databases());
        if (given.isEmpty()) {
            given.put(DEFAULT_DATABASE, new TieredProperties.DatabaseProperties(null, null, null, null, List.of()));
        }
        var databases = new ArrayList<DatabaseSettings>();
        given.forEach((name, database) -> {
            int poolSize = Objects.requireNonNullElse(database.poolSize(), DEFAULT_POOL_SIZE);
            if (database.url() != null) {
                databases.add(new DatabaseSettings(
                        name, database.url(), database.username(), database.password(), poolSize, database.replicas()));
            } else if (name.equals(DEFAULT_DATABASE)) {
                databases.add(ofApplication(dataSource, details, poolSize, database.replicas()));
            } else {
                throw new TieredConfigurationException(
                        "Database '" + name + "' has no URL.", "Set tiered.databases." + name + ".url.");
            }
        });
        return databases;
    }

    private static DatabaseSettings ofApplication(
            @Nullable DataSource dataSource,
            @Nullable JdbcConnectionDetails details,
            int poolSize,
            List<String> replicas) {
        HikariDataSource hikari =
                dataSource == null ? null : DataSourceUnwrapper.unwrap(dataSource, HikariDataSource.class);
        if (hikari != null && hikari.getJdbcUrl() != null) {
            return new DatabaseSettings(
                    DEFAULT_DATABASE,
                    withSecurityOptions(hikari),
                    hikari.getUsername(),
                    hikari.getPassword(),
                    poolSize,
                    replicas);
        }
        if (details == null) {
            throw new TieredConfigurationException(
                    "No database is configured.",
                    "Set spring.datasource.url, or tiered.databases.default.url with its username and password.");
        }
        return new DatabaseSettings(
                DEFAULT_DATABASE,
                details.getJdbcUrl(),
                details.getUsername(),
                details.getPassword(),
                poolSize,
                replicas);
    }

    // The library's own connections must be as well protected as the application's.
    private static String withSecurityOptions(HikariDataSource hikari) {
        var url = new StringBuilder(hikari.getJdbcUrl());
        hikari.getDataSourceProperties().forEach((name, value) -> {
            if (name.toString().matches("(?i).*(ssl|tls|certificate|publickey|authentication).*")) {
                url.append(url.indexOf("?") < 0 ? '?' : '&')
                        .append(name)
                        .append('=')
                        .append(URLEncoder.encode(value.toString(), UTF_8));
            }
        });
        return url.toString();
    }
}
