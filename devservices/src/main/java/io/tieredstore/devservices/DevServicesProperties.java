package io.tieredstore.devservices;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.env.Environment;

/** The {@code tiered.devservices} properties. */
record DevServicesProperties(
        boolean enabled,
        @Nullable Path mysqld,
        @Nullable Path redisServer,
        @Nullable Path memcached,
        boolean hbase,
        boolean testcontainers) {

    private static final String PREFIX = "tiered.devservices.";
    private static final List<String> NAMES =
            List.of("enabled", "mysqld", "redis-server", "memcached", "hbase", "testcontainers");

    static DevServicesProperties of(Environment environment) {
        refuseUnknown(environment);
        Binder binder = Binder.get(environment);
        return new DevServicesProperties(
                binder.bind(PREFIX + "enabled", Boolean.class).orElseGet(() -> true),
                path(binder, "mysqld"),
                path(binder, "redis-server"),
                path(binder, "memcached"),
                binder.bind(PREFIX + "hbase", Boolean.class).orElseGet(() -> false),
                binder.bind(PREFIX + "testcontainers", Boolean.class).orElseGet(() -> false));
    }

    /** Boot's own check for unbound properties passes over environment variables and system properties. */
    private static void refuseUnknown(Environment environment) {
        PropertyNames names = PropertyNames.of(environment);
        List<String> unknown = names.under("tiered.devservices").stream()
                .filter(name -> NAMES.stream().noneMatch(known -> names.spells(name, PREFIX + known)))
                .map(ConfigurationPropertyName::toString)
                .toList();
        if (!unknown.isEmpty()) {
            throw new StartException(
                    "Unknown property " + String.join(", ", unknown) + ".",
                    "After '" + PREFIX + "' comes one of: " + String.join(", ", NAMES) + ".",
                    null);
        }
    }

    /** An empty value counts as none, so that a profile can take back a path. */
    private static @Nullable Path path(Binder binder, String name) {
        String value = binder.bind(PREFIX + name, String.class).orElseGet(() -> "");
        return value.isBlank() ? null : Path.of(value);
    }
}
