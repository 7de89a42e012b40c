package io.tieredstore.benchmarks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.SqlSessionFactory;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;
import org.apache.shardingsphere.driver.api.yaml.YamlShardingSphereDataSourceFactory;

/** A MyBatis mapper on ShardingSphere-JDBC. */
public record ShardingSphere(String name, SqlSessionFactory sessions) {

    private static final AtomicInteger INSTANCES = new AtomicInteger();

    private record SetUp(boolean serverStatements, int connections) {}

    /** Whether the driver or the server should prepare statements, and a crowd have a small pool, depends on the work. */
    public static List<ShardingSphere> variants(Bench bench, Schema schema, int threads, String rules, Class<?> mapper)
            throws SQLException, IOException {
        var variants = new ArrayList<ShardingSphere>();
        int each = Math.max(RivalPools.OUR_POOL_SIZE, threads);
        for (SetUp setUp : new LinkedHashSet<>(
                List.of(new SetUp(false, each), new SetUp(true, each), new SetUp(true, RivalPools.OUR_POOL_SIZE)))) {
            DataSource sharded = YamlShardingSphereDataSourceFactory.createDataSource(
                    new HashMap<>(Map.of(
                            "ds", RivalPools.open(bench, schema, setUp.connections(), setUp.serverStatements()))),
                    ("databaseName: rival" + INSTANCES.incrementAndGet() + "\n" + rules).getBytes(UTF_8));
            bench.own((AutoCloseable) sharded);
            var configuration = new Configuration(new Environment("rival", new JdbcTransactionFactory(), sharded));
            configuration.addMapper(mapper);
            variants.add(new ShardingSphere(
                    "ShardingSphere + MyBatis, " + (setUp.serverStatements() ? "server" : "client")
                            + "-side statements, " + setUp.connections() + " connections",
                    new SqlSessionFactoryBuilder().build(configuration)));
        }
        return variants;
    }

    /** A family's tables, as the rules name them. */
    public static String nodes(Schema schema, String family) {
        return schema.tables(family).stream().map(table -> "ds." + table).collect(joining(","));
    }
}
