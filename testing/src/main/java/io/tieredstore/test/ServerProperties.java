package io.tieredstore.test;

import io.tieredstore.devservices.DevServices;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** The properties that lead to servers, or that need more than one SQL server and one Redis. */
final class ServerProperties {
    // Names are matched without their separators and case, which differ between files and the environment.
    private static final Pattern NAMES = Pattern.compile("""
            springdatasource(hikari)?((jdbc)?url|username|password|jndiname|driverclassname|datasource.*|catalog|schema)
            | spring(flyway|liquibase)(url|user|password|driverclassname)
            | springsqlinit(username|password)
            | springdataredis(?!repositories).*
            | tiered(databases|memcached|hbase|archive|countersredis|countersreplicas|databusflows).*
            | tiered(ddl|backupfolder|devserviceshbase|devservicesmemcached)
            | tieredentities.+(databases\\d*|store)
            """, Pattern.COMMENTS);

    /** Its values may start containers as they are read, and a test that sets them means it. */
    private static final String DYNAMIC_SOURCE = "Dynamic Test Properties";

    private ServerProperties() {}

    static void removeFrom(ConfigurableEnvironment environment) {
        for (PropertySource<?> source : environment.getPropertySources()) {
            if (source instanceof EnumerablePropertySource<?> listed
                    && !source.getName().equals(DYNAMIC_SOURCE)
                    && namesIn(source).findAny().isPresent()) {
                environment.getPropertySources().replace(source.getName(), withoutThem(listed));
            }
        }
    }

    private static PropertySource<?> withoutThem(EnumerablePropertySource<?> source) {
        var kept = new LinkedHashMap<String, Object>();
        for (String name : source.getPropertyNames()) {
            if (!isOne(name)) {
                kept.put(name, Objects.requireNonNullElse(source.getProperty(name), ""));
            }
        }
        return source instanceof SystemEnvironmentPropertySource
                ? new SystemEnvironmentPropertySource(source.getName(), kept)
                : new MapPropertySource(source.getName(), kept);
    }

    /** Those that are set by anything but the development services. */
    static List<String> leftIn(ConfigurableEnvironment environment) {
        return environment.getPropertySources().stream()
                .filter(source -> !source.getName().equals(DevServices.PROPERTY_SOURCE))
                .flatMap(ServerProperties::namesIn)
                .toList();
    }

    private static Stream<String> namesIn(PropertySource<?> source) {
        return source instanceof EnumerablePropertySource<?> listed
                ? Arrays.stream(listed.getPropertyNames()).filter(ServerProperties::isOne)
                : Stream.empty();
    }

    private static boolean isOne(String name) {
        return NAMES.matcher(plain(name)).matches();
    }

    static String plain(String name) {
        return name.replaceAll("[^\\p{Alnum}]", "").toLowerCase(Locale.ROOT);
    }
}
