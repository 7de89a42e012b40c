package io.tieredstore.benchmarks.harness;

import io.tieredstore.devservices.LocalServers;
import io.tieredstore.devservices.SqlServer;
import io.tieredstore.support.Closer;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;

/** The installed server programs, and the MySQL servers that last for the whole run. They keep their default durability. */
final class Servers implements AutoCloseable {
    final Path redis = binary("REDISSERVER");
    final Path memcached = binary("MEMCACHED");
    final Supplier<SqlServer> ourSql = SingletonSupplier.of(this::startSql);
    final Supplier<SqlServer> rivalSql = SingletonSupplier.of(this::startSql);

    private final Path mysqld = binary("MYSQLD");
    private final Closer closer = new Closer();

    private SqlServer startSql() {
        // With the default of 128 MB, rows that write would measure the disk and favour whoever writes less.
        return closer.add(LocalServers.sql(mysqld, "--innodb-buffer-pool-size=1G", "--innodb-redo-log-capacity=512M"));
    }

    private static Path binary(String name) {
        String variable = "TIERED_DEVSERVICES_" + name;
        String path = System.getenv(variable);
        if (!StringUtils.hasText(path)) {
            throw new IllegalStateException(variable + " is not set, and the benchmarks need MySQL 8.4, Redis 8 and"
                    + " memcached. Run '. .ci/servers' in this shell first.");
        }
        return Path.of(path);
    }

    @Override
    public void close() {
        closer.close();
    }
}
