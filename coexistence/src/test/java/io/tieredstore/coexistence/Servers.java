package io.tieredstore.coexistence;

import io.tieredstore.devservices.LocalServer;
import io.tieredstore.devservices.LocalServers;
import io.tieredstore.devservices.SqlServer;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.util.StringUtils;

/** The servers of all tests here, which end with the JVM. Both need a password. */
final class Servers {
    static final String PASSWORD = "shop-secret";

    private static final SqlServer SQL =
            LocalServers.sql(binary("MYSQLD"), "--innodb-flush-log-at-trx-commit=2", "--sync-binlog=0");
    private static final AtomicInteger DATABASES = new AtomicInteger();

    private Servers() {}

    private static Path binary(String name) {
        String path = System.getenv("TIERED_DEVSERVICES_" + name);
        return StringUtils.hasText(path) ? Path.of(path) : null;
    }

    static LocalServer newRedis() {
        return LocalServers.redis(binary("REDISSERVER"), "--requirepass", PASSWORD);
    }

    /** An empty database, with an account of the same name. */
    record Database(String name, String url, JdbcTemplate admin) {
        static Database create() {
            String name = "shop" + DATABASES.incrementAndGet();
            String url = SQL.createDatabase(name);
            var admin = new JdbcTemplate(new DriverManagerDataSource(url, SQL.username(), SQL.password()));
            admin.execute("CREATE USER " + name + " IDENTIFIED BY '" + PASSWORD + "'");
            admin.execute("GRANT ALL ON " + name + ".* TO " + name);
            admin.execute("GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + name);
            return new Database(name, url, admin);
        }

        String[] arguments(LocalServer redis, String... more) {
            return Stream.concat(
                            Stream.of(
                                    "--tiered.devservices.memcached=",
                                    "--shop.url=" + url,
                                    "--shop.username=" + name,
                                    "--shop.password=" + PASSWORD,
                                    "--shop.redis-port=" + redis.port()),
                            Stream.of(more))
                    .toArray(String[]::new);
        }
    }
}
