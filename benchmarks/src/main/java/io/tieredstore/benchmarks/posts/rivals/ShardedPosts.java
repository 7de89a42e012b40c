package io.tieredstore.benchmarks.posts.rivals;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Schema;
import io.tieredstore.benchmarks.posts.Post;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionFactory;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;
import org.apache.shardingsphere.driver.api.yaml.YamlShardingSphereDataSourceFactory;
import org.jspecify.annotations.Nullable;

/** Posts through a MyBatis mapper on ShardingSphere-JDBC. */
public final class ShardedPosts {
    private static final String RULES = """
            databaseName: %s
            rules:
            - !SHARDING
              tables:
                post:
                  actualDataNodes: %s
                  tableStrategy:
                    standard: {shardingColumn: id, shardingAlgorithmName: content}
              shardingAlgorithms:
                content:
                  type: CLASS_BASED
                  props: {strategy: STANDARD, algorithmClassName: '%s'}
            """;
    private static final AtomicInteger INSTANCES = new AtomicInteger();

    interface Mapper {
        @Select("SELECT id, author_id, visibility, text, version FROM post WHERE id = #{id}")
        @Nullable
        Post find(long id);
    }

    private final String name;
    private final SqlSessionFactory sessions;

    private ShardedPosts(Bench bench, Schema schema, int threads, boolean serverStatements)
            throws SQLException, IOException {
        this.name = "ShardingSphere + MyBatis, " + (serverStatements ? "server" : "client") + "-side statements";
        String rules = RULES.formatted(
                "rival" + INSTANCES.incrementAndGet(),
                nodes(schema, PostTables.CONTENT),
                PostTables.ById.class.getName());
        DataSource sharded = YamlShardingSphereDataSourceFactory.createDataSource(
                new HashMap<>(Map.of("ds", RivalPools.open(bench, schema, threads, serverStatements))),
                rules.getBytes(UTF_8));
        bench.own((AutoCloseable) sharded);
        var configuration = new Configuration(new Environment("rival", new JdbcTransactionFactory(), sharded));
        configuration.addMapper(Mapper.class);
        this.sessions = new SqlSessionFactoryBuilder().build(configuration);
    }

    /** With statements prepared by the driver and by the server: which is faster depends on the work. */
    public static List<ShardedPosts> variants(Bench bench, Schema schema, int threads)
            throws SQLException, IOException {
        return List.of(new ShardedPosts(bench, schema, threads, false), new ShardedPosts(bench, schema, threads, true));
    }

    private static String nodes(Schema schema, String family) {
        return schema.tables(family).stream().map(table -> "ds." + table).collect(joining(","));
    }

    public String name() {
        return name;
    }

    public @Nullable Post find(long id) {
        try (SqlSession session = sessions.openSession(true)) {
            return session.getMapper(Mapper.class).find(id);
        }
    }
}
