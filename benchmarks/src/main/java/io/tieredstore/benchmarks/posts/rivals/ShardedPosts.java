package io.tieredstore.benchmarks.posts.rivals;

import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Schema;
import io.tieredstore.benchmarks.harness.ShardingSphere;
import io.tieredstore.benchmarks.posts.Post;
import io.tieredstore.id.IdLayout;
import io.tieredstore.routing.TableName;
import java.io.IOException;
import java.sql.SQLException;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Param;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionFactory;
import org.jspecify.annotations.Nullable;

/** Posts through a MyBatis mapper on ShardingSphere-JDBC. */
public final class ShardedPosts {
    private static final String RULES = """
            rules:
            - !SHARDING
              tables:
                post:
                  actualDataNodes: %s
                  tableStrategy:
                    standard: {shardingColumn: id, shardingAlgorithmName: content}
                post_by_author_id:
                  actualDataNodes: %s
                  tableStrategy:
                    complex: {shardingColumns: 'author_id,id', shardingAlgorithmName: index}
              shardingAlgorithms:
                index:
                  type: CLASS_BASED
                  props: {strategy: COMPLEX, algorithmClassName: '%s'}
                content:
                  type: CLASS_BASED
                  props: {strategy: STANDARD, algorithmClassName: '%s'}
            """;

    interface Mapper {
        String POSTS = "SELECT id, author_id, visibility, text, version FROM post WHERE id ";
        String IDS = "SELECT id FROM post_by_author_id WHERE author_id ";
        String NEWEST = " AND id BETWEEN #{from} AND #{to} ORDER BY id DESC LIMIT #{limit}";
        String IN = "IN <foreach collection='keys' item='key' open='(' separator=',' close=')'>#{key}</foreach>";

        @Select(POSTS + "= #{id}")
        @Nullable
        Post find(long id);

        @Select("<script>" + POSTS + IN + "</script>")
        List<Post> findAll(@Param("keys") List<Long> keys);

        @Select(IDS + "= #{author}" + NEWEST)
        List<Long> idsOfOne(long author, long from, long to, int limit);

        @Select("<script>" + IDS + IN + NEWEST + "</script>")
        List<Long> idsOfMany(List<Long> keys, long from, long to, int limit);

        @Insert("INSERT INTO post (id, author_id, visibility, text, version)"
                + " VALUES (#{id}, #{authorId}, #{visibility}, #{text}, #{version})")
        int insertContent(Post post);

        @Insert("INSERT INTO post_by_author_id (author_id, id, visibility) VALUES (#{authorId}, #{id}, #{visibility})")
        int insertIndex(Post post);
    }

    private final String name;
    private final YearMonth firstMonth;
    private final SqlSessionFactory sessions;

    private ShardedPosts(ShardingSphere variant, YearMonth firstMonth) {
        this.name = variant.name();
        this.sessions = variant.sessions();
        this.firstMonth = firstMonth;
    }

    public static List<ShardedPosts> variants(Bench bench, Schema schema, int threads)
            throws SQLException, IOException {
        int first = schema.tables(PostTables.INDEX).stream()
                .mapToInt(TableName::period)
                .min()
                .orElseThrow();
        String rules = RULES.formatted(
                ShardingSphere.nodes(schema, PostTables.CONTENT),
                ShardingSphere.nodes(schema, PostTables.INDEX),
                PostTables.ByAuthorAndMonth.class.getName(),
                PostTables.ById.class.getName());
        return ShardingSphere.variants(bench, schema, threads, rules, Mapper.class).stream()
                .map(variant -> new ShardedPosts(variant, YearMonth.of(first / 100, first % 100)))
                .toList();
    }

    public String name() {
        return name;
    }

    public @Nullable Post find(long id) {
        try (SqlSession session = sessions.openSession(true)) {
            return session.getMapper(Mapper.class).find(id);
        }
    }

    /** Newest first. They are sorted here, because an ORDER BY would keep ShardingSphere from sending one statement. */
    public List<Post> findAll(List<Long> ids) {
        try (SqlSession session = sessions.openSession(true)) {
            List<Post> posts = session.getMapper(Mapper.class).findAll(ids);
            posts.sort(Comparator.comparingLong(Post::key).reversed());
            return posts;
        }
    }

    /** Walks back from this month until the page is full. */
    public List<Long> latestIds(List<Long> authors, int limit) {
        var ids = new ArrayList<Long>(limit);
        try (SqlSession session = sessions.openSession(true)) {
            Mapper mapper = session.getMapper(Mapper.class);
            for (YearMonth month = YearMonth.now(ZoneOffset.UTC);
                    ids.size() < limit && !month.isBefore(firstMonth);
                    month = month.minusMonths(1)) {
                long from = firstIdOf(month);
                long to = firstIdOf(month.plusMonths(1)) - 1;
                int wanted = limit - ids.size();
                ids.addAll(
                        authors.size() == 1
                                ? mapper.idsOfOne(authors.get(0), from, to, wanted)
                                : mapper.idsOfMany(authors, from, to, wanted));
            }
        }
        return ids;
    }

    private static long firstIdOf(YearMonth month) {
        return IdLayout.DEFAULT.firstIdAt(month.atDay(1).atStartOfDay().toInstant(ZoneOffset.UTC));
    }

    /** Stores a new post and its index row in one transaction. */
    public Post save(Post draft) {
        Post post = PostTables.identify(draft);
        try (SqlSession session = sessions.openSession(false)) {
            Mapper mapper = session.getMapper(Mapper.class);
            Bench.check(mapper.insertContent(post) + mapper.insertIndex(post) == 2, "A row was not inserted");
            session.commit();
        }
        return post;
    }
}
