package io.tieredstore.sql;

import io.tieredstore.support.TieredConfigurationException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How to reach one database. */
public record DatabaseSettings(
        String name,
        String url,
        @Nullable String username,
        @Nullable String password,
        int poolSize,
        List<String> replicas) {

    public DatabaseSettings(
            String name, String url, @Nullable String username, @Nullable String password, int poolSize) {
        this(name, url, username, password, poolSize, List.of());
    }

    public DatabaseSettings {
        if (!name.matches("[A-Za-z0-9_-]{1,40}")) {
            throw new TieredConfigurationException(
                    "'" + name + "' under tiered.databases is not a usable name.",
                    "Use up to 40 letters, digits, - and _.");
        }
        url = checked(name, url);
        replicas = replicas.stream().map(replica -> checked(name, replica)).toList();
        if (poolSize < 2) {
            throw new TieredConfigurationException(
                    "tiered.databases." + name + ".pool-size is " + poolSize + ".", "Set it to 2 or more.");
        }
    }

    private static String checked(String name, String given) {
        String url = given.replaceFirst("^jdbc:mariadb:", "jdbc:mysql:");
        if (!url.startsWith("jdbc:mysql://")) {
            throw new TieredConfigurationException(
                    "The URL of database '" + name + "' is not that of one MySQL or MariaDB server.",
                    "Set spring.datasource.url or tiered.databases." + name
                            + ".url to jdbc:mysql://host:port/database.");
        }
        return url;
    }

    // The URL may hold a password too.
    @Override
    public String toString() {
        return "database '" + name + "'";
    }
}
