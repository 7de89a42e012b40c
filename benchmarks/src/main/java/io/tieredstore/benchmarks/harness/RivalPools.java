package io.tieredstore.benchmarks.harness;

import com.zaxxer.hikari.HikariDataSource;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** Connection pools for rivals: our URL, and the driver settings that HikariCP recommends for MySQL. */
public final class RivalPools {
    static final int OUR_POOL_SIZE = 16;

    private RivalPools() {}

    /** Has a connection for each thread, so that MySQL can commit them as a group. */
    public static DataSource open(Bench bench, Schema schema, int threads, boolean serverStatements) {
        var pool = bench.own(new HikariDataSource());
        pool.setJdbcUrl(schema.url());
        pool.setUsername(schema.username());
        pool.setPassword(schema.password());
        pool.setMaximumPoolSize(Math.max(OUR_POOL_SIZE, threads));
        Stream.of(
                        "cachePrepStmts",
                        "useLocalSessionState",
                        "rewriteBatchedStatements",
                        "cacheResultSetMetadata",
                        "cacheServerConfiguration",
                        "elideSetAutoCommits")
                .forEach(name -> pool.addDataSourceProperty(name, "true"));
        pool.addDataSourceProperty("useServerPrepStmts", Boolean.toString(serverStatements));
        pool.addDataSourceProperty("prepStmtCacheSize", "500");
        pool.addDataSourceProperty("prepStmtCacheSqlLimit", "8192");
        pool.addDataSourceProperty("maintainTimeStats", "false");
        return pool;
    }
}
