package io.tieredstore.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.support.Combiner;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.TestDatabase;
import io.tieredstore.testing.Threads;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.ibatis.annotations.Param;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.annotations.Update;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.IncorrectResultSizeDataAccessException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.annotation.Id;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.Window;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Queries, group commit and mappers on one database, seen through a proxy. Another instance follows the binlog. */
class IndexQueryTest {

    @Sharded(shards = 2, period = ShardPeriod.MONTH)
    @IndexContent(owner = "authorId", index = "editedAt")
    record Post(@Id Long id, long authorId, String text, Instant editedAt) {}

    interface Posts extends TieredRepository<Post, Long> {
        Window<Post> findByAuthorIdOrderByIdDesc(long authorId, ScrollPosition position, Limit limit);

        List<Post> findByAuthorIdInOrderByIdDesc(Collection<Long> authorIds, Limit limit);

        List<Post> findByAuthorIdAndIdBetween(long authorId, Instant from, Instant to);

        Optional<Post> findByAuthorId(long authorId);

        List<Post> findByAuthorIdAndEditedAtBefore(long authorId, Instant time);

        int countByAuthorId(long authorId);

        void deleteByAuthorId(long authorId);
    }

    @Sharded(shards = 2)
    @IndexContent(owner = "follower")
    @IndexContent(owner = "followee")
    record Follow(@Id String id, String follower, UUID followee) {}

    interface Follows extends TieredRepository<Follow, String> {
        Set<String> findIdsByFollower(String follower);

        Window<Follow> findFirst2ByFolloweeOrderByIdAsc(UUID followee, ScrollPosition position);
    }

    interface PostSql {
        @Select("SELECT * FROM ${table} WHERE text LIKE #{pattern} ORDER BY id")
        List<Post> like(@Param("pattern") String pattern);

        @Update("UPDATE ${table} SET text = CONCAT(text, #{suffix}) WHERE id = #{id}")
        int append(@Param("id") long id, @Param("suffix") String suffix);

        @Select("SELECT missing FROM ${table}")
        List<String> broken();
    }

    private static final AtomicLong AUTHORS = new AtomicLong();

    private static TestDatabase database;
    private static TcpProxy proxy;
    private static Instance leader;
    private static Instance instance;
    private static Posts posts;

    private final long author = AUTHORS.addAndGet(10_000);

    @BeforeAll
    static void start() {
        database = Servers.database();
        proxy = TcpProxy.to(database.port());
        leader = Instance.on(database, Posts.class, Follows.class).startProven();
        instance = Instance.on(database.via(proxy.port()), Posts.class, Follows.class)
                .startProven();
        posts = instance.get(Posts.class);
    }

    @AfterAll
    static void stop() {
        instance.close();
        leader.close();
        proxy.close();
    }

    private static Post post(long author, String time) {
        return new Post(posts.newIdAt(Instant.parse(time + "T12:00:00Z")), author, "text", null);
    }

    private static List<Post> newestFirst(List<Post> saved) {
        return saved.stream().sorted(Comparator.comparing(Post::id).reversed()).toList();
    }

    private static ScrollPosition after(Object id) {
        return ScrollPosition.forward(Map.of("id", id));
    }

    private static int indexStatementsOf(Runnable action) {
        TcpProxy.Count statements = proxy.count("SELECT", "`post_by_author_id");
        action.run();
        return statements.get();
    }

    @Test
    void firstPage_warm_makesNoQuery() {
        List<Post> saved = posts.saveAll(IntStream.range(0, 80)
                .mapToObj(i -> post(author, "2025-0" + (1 + i % 4) + "-10"))
                .toList());
        List<Long> authors = LongStream.range(author, author + 300).boxed().toList();

        Instance.eventually().untilAsserted(() -> {
            TcpProxy.Count queries = proxy.count("SELECT", "`post_");
            assertThat(posts.findByAuthorIdOrderByIdDesc(author, ScrollPosition.keyset(), Limit.of(20)))
                    .containsExactlyElementsOf(newestFirst(saved).subList(0, 20));
            assertThat(posts.findByAuthorIdInOrderByIdDesc(authors, Limit.of(20)))
                    .isEqualTo(newestFirst(saved).subList(0, 20));
            assertThat(queries.get()).isZero();
        });
    }

    @Test
    void feed_cold_loadsOnlyItsPage() {
        List<Long> authors = LongStream.range(author, author + 2000).boxed().toList();
        List<Post> saved = posts.saveAll(authors.stream()
                .map(a -> post(a, "2025-0" + (1 + a % 4) + "-11"))
                .toList());
        long before = Stream.of("local", "shared", "mysql")
                .mapToLong(tier -> instance.reads("post", tier))
                .sum();

        assertThat(posts.findByAuthorIdInOrderByIdDesc(authors, Limit.of(20)))
                .isEqualTo(newestFirst(saved).subList(0, 20));
        assertThat(Stream.of("local", "shared", "mysql")
                                .mapToLong(tier -> instance.reads("post", tier))
                                .sum()
                        - before)
                .isEqualTo(20);
    }

    @Test
    void feed_ofManyOwnersInATransaction_hasTheNewestOfAll() {
        var random = new SplittableRandom(3);
        List<Long> authors = LongStream.range(author, author + 120).boxed().toList();
        List<Post> saved = posts.saveAll(random.ints(900, 0, authors.size())
                .mapToObj(i -> post(author + i, "2024-0" + random.nextInt(1, 4) + "-" + random.nextInt(10, 29)))
                .toList());
        var transaction = new TransactionTemplate(instance.get(PlatformTransactionManager.class));

        for (int limit : List.of(1, 20, 400)) {
            List<Post> feed =
                    transaction.execute(status -> posts.findByAuthorIdInOrderByIdDesc(authors, Limit.of(limit)));
            assertThat(feed).isEqualTo(newestFirst(saved).subList(0, limit));
        }
    }

    @Test
    void coldPage_deepOrAcrossSilentYears_takesAsManyStatements() {
        List<Post> saved = newestFirst(posts.saveAll(Stream.of(
                        "2012-03-01", "2019-06-01", "2025-01-01", "2025-02-01", "2025-03-01")
                .flatMap(day -> Stream.generate(() -> post(author, day)).limit(200))
                .toList()));
        // A read-write transaction bypasses the caches, so each page is cold.
        var cold = new TransactionTemplate(instance.get(PlatformTransactionManager.class));

        for (int depth : List.of(10, 390, 590, 790, 970)) {
            int statements = indexStatementsOf(() ->
                    cold.executeWithoutResult(status -> assertThat(posts.findByAuthorIdOrderByIdDesc(
                                    author, after(saved.get(depth).id()), Limit.of(20)))
                            .containsExactlyElementsOf(saved.subList(depth + 1, depth + 21))));
            assertThat(statements)
                    .as("the directory and one round, at depth %d", depth)
                    .isEqualTo(2);
        }
    }

    @Test
    void paging_whileRowsArrive_hasNoGapOrRepeat() {
        List<Post> saved = newestFirst(posts.saveAll(IntStream.range(0, 130)
                .mapToObj(i -> post(author, "2025-0" + (1 + i % 4) + "-12"))
                .toList()));
        Window<Post> window = posts.findByAuthorIdOrderByIdDesc(author, ScrollPosition.keyset(), Limit.of(7));
        var seen = new ArrayList<>(window.getContent());
        while (window.hasNext()) {
            posts.saveAll(Collections.nCopies(5, new Post(null, author, "new", null)));
            window = posts.findByAuthorIdOrderByIdDesc(author, window.positionAt(window.size() - 1), Limit.of(7));
            seen.addAll(window.getContent());
        }

        assertThat(seen).isEqualTo(saved);
        assertThat(posts.findByAuthorIdOrderByIdDesc(
                        author,
                        ScrollPosition.backward(Map.of("id", saved.get(100).id())),
                        Limit.of(3)))
                .containsExactlyElementsOf(saved.subList(97, 100));
    }

    @Test
    void timeRange_touchesOnlyItsMonths_andIncludesItsEnds() {
        List<Post> saved = posts.saveAll(Stream.of("2025-01-20", "2025-02-20", "2025-03-20", "2025-04-20")
                .map(day -> post(author, day))
                .toList());
        TcpProxy.Count january = proxy.count("SELECT", "_202501");
        TcpProxy.Count april = proxy.count("SELECT", "_202504");

        new TransactionTemplate(instance.get(PlatformTransactionManager.class))
                .executeWithoutResult(status -> assertThat(posts.findByAuthorIdAndIdBetween(
                                author, Instant.parse("2025-02-20T12:00:00Z"), Instant.parse("2025-03-20T12:00:00Z")))
                        .containsExactly(saved.get(2), saved.get(1)));

        assertThat(january.get() + april.get()).isZero();
        assertThat(posts.findByAuthorIdAndIdBetween(author, Instant.MIN, Instant.MAX))
                .hasSize(4);
    }

    @Test
    void repeatedIndexes_onStringKeys_pageInMySqlsOrder() {
        Follows follows = instance.get(Follows.class);
        UUID star = UUID.randomUUID();
        List<String> ids = List.of("A", "a", "a ", "\uffee", "\uD83D\uDE00");
        follows.saveAll(ids.stream().map(id -> new Follow(id, "o'" + id, star)).toList());

        var seen = new ArrayList<String>();
        for (ScrollPosition position = ScrollPosition.keyset(); position != null; ) {
            Window<Follow> window = follows.findFirst2ByFolloweeOrderByIdAsc(star, position);
            window.forEach(follow -> seen.add(follow.id()));
            position = window.hasNext() ? window.positionAt(1) : null;
        }

        assertThat(seen).isEqualTo(ids);
        assertThat(follows.findIdsByFollower("o'a")).containsExactly("a");
        assertThat(follows.findIdsByFollower("x".repeat(256))).isEmpty();
        assertThatThrownBy(() -> follows.save(new Follow("long", "x".repeat(256), star)))
                .isInstanceOf(DataIntegrityViolationException.class)
                .hasMessageContainingAll("Follow.follower", "255");
    }

    @Test
    void singleResult_countAndDelete() {
        assertThat(posts.findByAuthorId(author)).isEmpty();
        Post only = posts.save(new Post(null, author, "one", null));
        assertThat(posts.findByAuthorId(author)).contains(only);

        posts.saveAll(Collections.nCopies(700, new Post(null, author, "more", null)));
        assertThat(posts.countByAuthorId(author)).isEqualTo(701);
        assertThatThrownBy(() -> posts.findByAuthorId(author))
                .isInstanceOf(IncorrectResultSizeDataAccessException.class);

        posts.deleteByAuthorId(author);
        assertThat(posts.countByAuthorId(author)).isZero();
        assertThat(posts.findById(only.id())).isEmpty();
    }

    @Test
    void deleteBy_rowThatStoppedMatching_isKept() {
        Post moved = posts.save(new Post(null, author, "moved", null));
        try (TcpProxy.Trap lock = proxy.holdRequest("FOR UPDATE", moved.id().toString())) {
            CompletableFuture<Boolean> deleting = Threads.start(() -> {
                posts.deleteByAuthorId(author);
                return true;
            });
            lock.awaitCaught();
            leader.get(Posts.class).save(new Post(moved.id(), author + 1, "moved", null));
            lock.release();
            deleting.join();
        }

        assertThat(posts.findById(moved.id())).isPresent();
    }

    @Test
    void rangeBound_beyondWhatAColumnHolds_isStillABound() {
        Post edited = posts.save(new Post(null, author, "edited", Instant.now()));

        assertThat(posts.findByAuthorIdAndEditedAtBefore(author, Instant.MAX)).containsExactly(edited);
        assertThat(posts.findByAuthorIdAndEditedAtBefore(author, Instant.MIN)).isEmpty();
    }

    @Test
    void concurrentInserts_refusedByATrigger_failAlone() throws Exception {
        database.tables("post")
                .forEach(table -> database.sql()
                        .execute("CREATE TRIGGER check_" + table + " BEFORE INSERT ON " + table
                                + " FOR EACH ROW IF NEW.text = 'banned' THEN SIGNAL SQLSTATE '45000'; END IF"));
        Instance.eventually().until(instance::isProven);

        assertThat(insertBehindAHeldOne(
                        List.of(new Post(null, author, "ok", null), new Post(null, author, "banned", null))))
                .containsExactly("stored", "UncategorizedSQLException");
    }

    @Test
    void badArguments_areRefusedWithTheRemedy() {
        for (ScrollPosition cursor : List.of(
                after("12x"), after(1.5), ScrollPosition.offset(20), ScrollPosition.forward(Map.of("text", 1L)))) {
            assertThatThrownBy(() -> posts.findByAuthorIdOrderByIdDesc(author, cursor, Limit.of(5)))
                    .isInstanceOf(InvalidDataAccessApiUsageException.class)
                    .hasMessageContainingAll("malformed", "ScrollPosition.keyset()");
        }
        for (int limit : List.of(0, -1, 10_001)) {
            assertThatThrownBy(() -> posts.findByAuthorIdInOrderByIdDesc(List.of(author), Limit.of(limit)))
                    .isInstanceOf(InvalidDataAccessApiUsageException.class)
                    .hasMessageContaining("1 to 10000");
        }
        assertThatThrownBy(() -> posts.findByAuthorIdInOrderByIdDesc(
                        LongStream.range(0, 20_001).boxed().toList(), Limit.of(5)))
                .isInstanceOf(InvalidDataAccessApiUsageException.class)
                .hasMessageContaining("at most 20000");
        assertThat(posts.findByAuthorIdInOrderByIdDesc(List.of(), Limit.of(5))).isEmpty();
        assertThat(posts.findByAuthorIdOrderByIdDesc(author, after("-5"), Limit.of(5)))
                .isEmpty();
    }

    @Test
    void concurrentInserts_shareACommit_andADuplicateFailsAlone() throws Exception {
        Post taken = posts.save(new Post(null, author, "taken", null));
        assertThat(insertBehindAHeldOne(Collections.nCopies(20, new Post(null, author, "grouped", null))))
                .containsOnly("stored");
        assertThat(posts.countByAuthorId(author)).isEqualTo(22);

        List<String> outcomes = insertBehindAHeldOne(
                List.of(new Post(null, author, "ok", null), taken, new Post(null, author, "ok", null)));

        assertThat(outcomes).containsExactly("stored", "DuplicateKeyException", "stored");
        assertThat(posts.countByAuthorId(author)).isEqualTo(25);
    }

    private List<String> insertBehindAHeldOne(List<Post> waiting) throws Exception {
        TcpProxy.Count grouped = proxy.count("INSERT", "'grouped'");
        var threads = new ArrayList<Thread>();
        var outcomes = new ArrayList<CompletableFuture<Post>>();
        try (TcpProxy.Trap first = proxy.holdRequest("INSERT", "'held'")) {
            CompletableFuture<Post> held = CompletableFuture.supplyAsync(
                    () -> posts.insert(new Post(null, author, "held", null)), task -> new Thread(task).start());
            first.awaitCaught();
            waiting.forEach(post -> outcomes.add(
                    CompletableFuture.supplyAsync(() -> posts.insert(post), task -> threads.add(new Thread(task)))));
            for (Thread thread : threads) {
                thread.start();
                Instance.eventually().until(() -> LockSupport.getBlocker(thread) instanceof Combiner.Call);
            }
            assertThat(outcomes).as("acknowledged before any commit").noneMatch(CompletableFuture::isDone);
            first.release();
            held.get();
        }
        List<String> results = outcomes.stream()
                .map(f -> f.handle((post, e) ->
                                e == null ? "stored" : e.getCause().getClass().getSimpleName())
                        .join())
                .toList();
        assertThat(grouped.get()).isEqualTo(waiting.get(0).text().equals("grouped") ? 1 : 0);
        return results;
    }

    @Test
    void mapper_runsOnTheKeysTable_orOnAll() {
        Instant editedAt = Instant.parse("2025-06-01T01:02:03.000004Z");
        Post a = posts.save(new Post(post(author, "2025-01-05").id(), author, "needle ${table}", editedAt));
        Post b = posts.save(new Post(null, author, "needle too", null));
        posts.findById(a.id());

        assertThat(posts.onEveryTable(PostSql.class, sql -> sql.like("needle%")).stream()
                        .flatMap(List::stream))
                .containsExactly(a, b);
        assertThat(posts.onTable(a.id(), PostSql.class, sql -> sql.append(a.id(), "'!")))
                .contains(1);
        assertThat(posts.findById(a.id()).orElseThrow().text()).isEqualTo("needle ${table}'!");
        assertThat(posts.onTable(42L, PostSql.class, sql -> sql.append(42, "!")))
                .isEmpty();
        assertThatThrownBy(() -> posts.onTable(a.id(), PostSql.class, PostSql::broken))
                .isInstanceOf(DataAccessException.class)
                .hasRootCauseInstanceOf(SQLException.class);

        new TransactionTemplate(instance.get(PlatformTransactionManager.class)).executeWithoutResult(status -> {
            posts.onTable(b.id(), PostSql.class, sql -> sql.append(b.id(), " and back"));
            assertThat(posts.findById(b.id()).orElseThrow().text()).isEqualTo("needle too and back");
            status.setRollbackOnly();
        });
        assertThat(posts.findById(b.id())).contains(b);
    }
}
