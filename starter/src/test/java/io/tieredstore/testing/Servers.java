package io.tieredstore.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tieredstore.devservices.LocalServer;
import io.tieredstore.devservices.LocalServers;
import io.tieredstore.devservices.SqlServer;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;

/** The real servers that all tests share. Each starts when first needed, and ends with the JVM. */
public final class Servers {

    private static final String PREFIX = "TIERED_DEVSERVICES_";
    private static final AtomicInteger DATABASES = new AtomicInteger();
    private static final Supplier<SqlServer> FIRST = SingletonSupplier.of(() -> newSql());
    private static final Supplier<SqlServer> SECOND = SingletonSupplier.of(() -> newSql());
    private static final Supplier<SqlServer> MARIA_DB = SingletonSupplier.of(() -> LocalServers.sql(null, quick()));
    private static final Supplier<LocalServer> REDIS = SingletonSupplier.of(() -> newRedis());
    private static final Supplier<LocalServer> MEMCACHED = SingletonSupplier.of(() -> newMemcached());
    private static final Supplier<LocalServer> HBASE =
            SingletonSupplier.of(() -> LocalServers.hbase("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));

    private Servers() {}

    /** A new, empty database on the first server: MySQL if a binary is named, and otherwise MariaDB. */
    public static TestDatabase database() {
        return databaseOn(FIRST.get());
    }

    public static TestDatabase databaseOnSecondServer() {
        return databaseOn(SECOND.get());
    }

    public static TestDatabase databaseOnMariaDb() {
        return databaseOn(MARIA_DB.get());
    }

    public static TestDatabase databaseOn(SqlServer server) {
        String name = "test" + DATABASES.incrementAndGet();
        server.createDatabase(name);
        return new TestDatabase(server, name, server.port());
    }

    public static LocalServer redis() {
        return REDIS.get();
    }

    public static LocalServer memcached() {
        return MEMCACHED.get();
    }

    /** Slow to start, so even a test that kills it uses this one, and restarts it. Take a namespace of your own. */
    public static LocalServer hbase() {
        return HBASE.get();
    }

    /** A server for a test that harms or reconfigures it. The test closes it. */
    public static SqlServer newSql(String... arguments) {
        return LocalServers.sql(binary("MYSQLD").orElse(null), quick(arguments));
    }

    public static LocalServer newRedis(String... arguments) {
        return LocalServers.redis(binary("REDISSERVER").orElse(null), arguments);
    }

    public static LocalServer newMemcached(String... arguments) {
        return LocalServers.memcached(required("MEMCACHED"), arguments);
    }

    public static boolean has(String name) {
        return binary(name).isPresent();
    }

    /** Skips the test if the binary is not named. In CI it fails instead. */
    public static Path required(String name) {
        return requiredPath(PREFIX + name);
    }

    /** As {@link #required}, for the file in any environment variable. */
    public static Path requiredPath(String variable) {
        Optional<Path> path = path(variable);
        assumeTrue(path.isPresent(), variable + " is not set");
        return path.orElseThrow();
    }

    private static Optional<Path> binary(String name) {
        return path(PREFIX + name);
    }

    private static Optional<Path> path(String variable) {
        String path = System.getenv(variable);
        if (!StringUtils.hasText(path) && "true".equals(System.getenv("CI"))) {
            throw new AssertionError("CI must set " + variable);
        }
        return Optional.ofNullable(path).filter(StringUtils::hasText).map(Path::of);
    }

    // These still survive a kill of the server, though not of the machine.
    private static String[] quick(String... more) {
        return Stream.concat(
                        Stream.of("--innodb-flush-log-at-trx-commit=2", "--sync-binlog=0", "--innodb-file-per-table=0"),
                        Stream.of(more))
                .toArray(String[]::new);
    }
}
