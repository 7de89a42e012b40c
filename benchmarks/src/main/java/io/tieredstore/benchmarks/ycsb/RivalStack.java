package io.tieredstore.benchmarks.ycsb;

import com.alicp.jetcache.Cache;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.RivalPools;
import io.tieredstore.benchmarks.harness.Schema;
import io.tieredstore.benchmarks.harness.ShardingSphere;
import io.tieredstore.benchmarks.posts.rivals.JetCaches;
import io.tieredstore.routing.Periods;
import io.tieredstore.routing.Routing;
import io.tieredstore.routing.TableName;
import io.tieredstore.support.Chunks;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.annotations.Update;
import org.apache.ibatis.session.SqlSession;
import org.apache.shardingsphere.sharding.api.sharding.standard.PreciseShardingValue;
import org.apache.shardingsphere.sharding.api.sharding.standard.RangeShardingValue;
import org.apache.shardingsphere.sharding.api.sharding.standard.StandardShardingAlgorithm;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;

/** JetCache's two levels in front of MyBatis on ShardingSphere. A write removes the cached entry afterwards. */
record RivalStack(ShardingSphere store, Cache<String, User> cache) implements Stack {

    private static final String RULES = """
            rules:
            - !SHARDING
              tables:
                usertable:
                  actualDataNodes: %s
                  tableStrategy:
                    standard: {shardingColumn: id, shardingAlgorithmName: hash}
              shardingAlgorithms:
                hash:
                  type: CLASS_BASED
                  props: {strategy: STANDARD, algorithmClassName: '%s'}
            """;

    interface Mapper {
        String COLUMNS = "id, field0, field1, field2, field3, field4, field5, field6, field7, field8, field9, version";

        @Select("SELECT " + COLUMNS + " FROM usertable WHERE id = #{id}")
        @Nullable
        User find(String id);

        @Update("UPDATE usertable SET ${field} = #{value} WHERE id = #{id}")
        int update(String id, String field, String value);

        @Insert("INSERT INTO usertable (" + COLUMNS
                + ") VALUES (#{id}, #{field0}, #{field1}, #{field2}, #{field3}, #{field4},"
                + " #{field5}, #{field6}, #{field7}, #{field8}, #{field9}, 0)")
        int insert(User user);
    }

    /** The tables that ours uses. */
    public static final class ByHash implements StandardShardingAlgorithm<String> {

        @Override
        public String doSharding(Collection<String> tables, PreciseShardingValue<String> id) {
            return tableOf(id.getValue());
        }

        @Override
        public Collection<String> doSharding(Collection<String> tables, RangeShardingValue<String> ids) {
            return tables;
        }
    }

    private static String tableOf(String id) {
        return new TableName(User.TABLE, Routing.shardOf(id, User.SHARDS), Periods.ALL_TIME).toString();
    }

    /** Fills the tables. The variants share them, and the cache. */
    static List<RivalStack> variants(Bench bench, Schema schema, List<User> users, int threads)
            throws SQLException, IOException {

        var sql = new JdbcTemplate(RivalPools.open(bench, schema, 1, false));
        users.stream()
                .collect(Collectors.groupingBy(user -> tableOf(user.id())))
                .forEach((table, inTable) -> sql.batchUpdate(
                        "INSERT INTO " + table + " (" + Mapper.COLUMNS + ") VALUES (?"
                                + ", ?".repeat(User.FIELDS.size()) + ", 0)",
                        inTable.stream()
                                .map(user -> Stream.concat(Stream.of(user.id()), user.values().stream())
                                        .toArray())
                                .toList()));
        Cache<String, User> cache = new JetCaches(bench).twoLevels();
        Chunks.of(users, 1000)
                .forEach(chunk -> cache.putAll(chunk.stream().collect(Collectors.toMap(User::id, user -> user))));
        String rules = RULES.formatted(ShardingSphere.nodes(schema, User.TABLE), ByHash.class.getName());
        return ShardingSphere.variants(bench, schema, threads, rules, Mapper.class).stream()
                .map(store -> new RivalStack(store, cache))
                .toList();
    }

    @Override
    public String name() {
        return store.name() + ", JetCache";
    }

    @Override
    public @Nullable User read(String id) {
        return cache.computeIfAbsent(id, missed -> {
            try (SqlSession session = store.sessions().openSession(true)) {
                return session.getMapper(Mapper.class).find(id);
            }
        });
    }

    @Override
    public void update(String id, String field, String value) {
        write(mapper -> mapper.update(id, field, value));
        cache.remove(id);
    }

    @Override
    public void insert(User user) {
        write(mapper -> mapper.insert(user));
    }

    private void write(ToIntFunction<Mapper> statement) {
        try (SqlSession session = store.sessions().openSession(true)) {
            Bench.check(statement.applyAsInt(session.getMapper(Mapper.class)) == 1, "No row was written");
        }
    }
}
