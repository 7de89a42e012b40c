package io.tieredstore.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.annotation.Unique;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.routing.Routing;
import io.tieredstore.support.Hashes;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.TestDatabase;
import io.tieredstore.testing.Threads;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.ibatis.annotations.Param;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.annotations.Update;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.dao.TransientDataAccessException;
import org.springframework.data.annotation.Id;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** Content on one server, and its index and claims on another. The writer reaches that one through a proxy. */
class ReconciliationTest {

    @Sharded(period = ShardPeriod.MONTH)
    @IndexContent(owner = "authorId", index = "score")
    record Post(@Id Long id, long authorId, int score) {}

    interface Posts extends TieredRepository<Post, Long> {
        List<Post> findByAuthorId(long authorId);

        List<Long> findIdsByAuthorIdAndScore(long authorId, int score);
    }

    @Sharded(shards = 2)
    record Account(
            @Id Long id, @Unique String handle, @Unique String email) {}

    interface Accounts extends TieredRepository<Account, Long> {
        Optional<Account> findByHandle(String handle);

        boolean existsByEmail(String email);
    }

    private static final AtomicLong AUTHORS = new AtomicLong();

    private static TestDatabase content;
    private static TestDatabase index;
    private static TcpProxy toIndex;
    private static Instance leader;
    private static Instance writer;

    private final long author = AUTHORS.addAndGet(10);
    private final String name = "name" + author;
    private final Posts posts = writer.get(Posts.class);
    private final Accounts accounts = writer.get(Accounts.class);
    private final TransactionTemplate transaction =
            new TransactionTemplate(writer.get(PlatformTransactionManager.class));

    @BeforeAll
    static void start() {
        content = Servers.database();
        index = Servers.databaseOnSecondServer();
        toIndex = TcpProxy.to(index.port());
        leader = application(index).startProven();
        writer = application(index.via(toIndex.port())).startProven();
    }

    private static Instance.Builder application(TestDatabase indexDatabase) {
        return Instance.of(Posts.class, Accounts.class)
                .database("content", content)
                .database("index", indexDatabase)
                .with("tiered.entities.post.databases", "content")
                .with("tiered.entities.post.index-databases", "index")
                .with("tiered.entities.account.index-databases", "index");
    }

    @AfterAll
    static void stop() {
        writer.close();
        leader.close();
        toIndex.close();
    }

    private static List<Long> ownersListing(long id) {
        return index.tables("post_by_author_id").stream()
                .flatMap(
                        table -> index
                                .sql()
                                .queryForList("SELECT author_id FROM " + table + " WHERE id = ?", Long.class, id)
                                .stream())
                .toList();
    }

    private static List<Long> claimantsOf(String field, String value) {
        return index.tables("account_unique_" + field).stream()
                .flatMap(
                        table -> index
                                .sql()
                                .queryForList("SELECT id FROM " + table + " WHERE " + field + " = ?", Long.class, value)
                                .stream())
                .toList();
    }

    @Test
    void writerLostBetweenContentAndIndex_isMadeUpFor() {
        try (TcpProxy.Trap indexWrite = toIndex.holdRequest("INSERT", "post_by_author_id")) {
            CompletableFuture<Post> saving = Threads.start(() -> posts.save(new Post(null, author, 1)));
            indexWrite.awaitCaught();
            toIndex.cut();

            Post saved = saving.join();
            Instance.eventually()
                    .untilAsserted(() -> assertThat(leader.get(Posts.class).findByAuthorId(author))
                            .containsExactly(saved));
        }
        // The pools find out that their connections are gone.
        Instance.eventually()
                .ignoreExceptions()
                .during(Duration.ofMillis(600))
                .until(() -> posts.findByAuthorId(author).size() == 1);
    }

    @Test
    void lateIndexWrite_isUndone() {
        long id = posts.newIdAt(Instant.now());
        try (TcpProxy.Trap indexWrite = toIndex.holdRequest("INSERT", "post_by_author_id", Long.toString(id))) {
            CompletableFuture<Post> saving = Threads.start(() -> posts.insert(new Post(id, author, 1)));
            indexWrite.awaitCaught();
            leader.get(Posts.class).save(new Post(id, author + 1, 1));
            assertThat(ownersListing(id)).containsExactly(author + 1);
            indexWrite.release();
            saving.join();
        }

        assertThat(posts.findByAuthorId(author))
                .as("checked against the content")
                .isEmpty();
        Instance.eventually().untilAsserted(() -> assertThat(ownersListing(id)).containsExactly(author + 1));
    }

    @Test
    void plainSql_onContentOrIndex_endsRight() {
        long id = posts.save(new Post(null, author, 1)).id();
        String table = content.tableHolding("post", id);
        assertThat(posts.findIdsByAuthorIdAndScore(author + 1, 2)).isEmpty();

        content.sql().update("UPDATE " + table + " SET author_id = ?, score = 2 WHERE id = ?", author + 1, id);
        Instance.eventually()
                .untilAsserted(() -> assertThat(posts.findIdsByAuthorIdAndScore(author + 1, 2))
                        .containsExactly(id));
        assertThat(ownersListing(id)).containsExactly(author + 1);

        String indexTable = index.tableHolding("post_by_author_id", id);
        for (String damage : List.of("DELETE FROM ", "TRUNCATE ")) {
            index.sql().update(damage + indexTable);
            Instance.eventually()
                    .untilAsserted(() -> assertThat(ownersListing(id)).containsExactly(author + 1));
        }

        content.sql().update("DELETE FROM " + table + " WHERE id = ?", id);
        Instance.eventually()
                .untilAsserted(() -> assertThat(posts.findIdsByAuthorIdAndScore(author + 1, 2))
                        .isEmpty());
    }

    @Test
    void changeUndoneWithinOneBatch_isStillReconciled() {
        // A pass over all rows would mend it too.
        Function<String, String> setting = name -> content
                .sql()
                .queryForList(
                        "SELECT value FROM tiered_setting WHERE name = ?", String.class, name + ":post_by_author_id")
                .stream()
                .findFirst()
                .orElse("");
        Instance.eventually()
                .until(() -> setting.apply("pass-done")
                        .equals(Long.toHexString(
                                Hashes.of(setting.apply("pass-wanted") + List.of("author_id", "id", "score")))));
        Post saved = posts.save(new Post(null, author, 1));
        String table = content.tableHolding("post", saved.id());
        long marker = posts.save(new Post(null, author + 2, 1)).id();
        Instance.eventually().until(() -> ownersListing(marker).size() == 1);
        String indexTable = index.tableHolding("post_by_author_id", saved.id());
        // As if another leader had followed the first half of the change below, unseen by this index's binlog.
        index.inOneSession(sql -> Stream.of(
                        "SET sql_log_bin = 0",
                        "UPDATE " + indexTable + " SET author_id = " + (author + 1) + " WHERE id = " + saved.id())
                .forEach(sql::execute));

        content.inOneSession(sql -> Stream.of(
                        "START TRANSACTION",
                        "UPDATE " + table + " SET author_id = " + (author + 1) + " WHERE id = " + saved.id(),
                        "UPDATE " + table + " SET author_id = " + author + " WHERE id = " + saved.id(),
                        "COMMIT")
                .forEach(sql::execute));

        Instance.eventually()
                .untilAsserted(() -> assertThat(ownersListing(saved.id())).containsExactly(author));
    }

    @Test
    void directoryEmptied_isFilledAgain() {
        Post saved = posts.save(new Post(null, author, 1));

        index.sql().update("DELETE FROM post_by_author_id_periods_0000 WHERE author_id = ?", author);

        Instance.eventually()
                .until(() -> index.sql()
                                .queryForList(
                                        "SELECT 1 FROM post_by_author_id_periods_0000 WHERE author_id = ?", author)
                                .size()
                        == 1);
        Instance.eventually()
                .untilAsserted(() -> assertThat(posts.findByAuthorId(author)).containsExactly(saved));
    }

    interface AccountSql {
        @Select("SELECT email FROM ${table} WHERE id = #{id} FOR UPDATE")
        String lock(long id);

        @Update("UPDATE ${table} SET email = #{email} WHERE id = #{id}")
        int set(@Param("id") long id, @Param("email") String email);
    }

    @Test
    void mappersLockingRead_onAnotherDatabaseThanTheTransactionManagers_holdsItsLock() {
        long id = Stream.generate(() -> accounts.newIdAt(Instant.now()))
                .filter(candidate -> Routing.shardOf(candidate, 2) == 1)
                .findFirst()
                .orElseThrow();
        accounts.save(new Account(id, null, name));

        Threads.together(4, thread -> {
            IntStream.range(0, 10)
                    .forEach(i -> transaction.executeWithoutResult(status ->
                            accounts.onTable(id, AccountSql.class, sql -> sql.set(id, sql.lock(id) + "+"))));
            return true;
        });

        assertThat(accounts.findById(id).orElseThrow().email()).isEqualTo(name + "+".repeat(40));
    }

    @Test
    void transaction_readsItsOwnIndexRows_andRollsThemBack() {
        var nested = new TransactionTemplate(transaction.getTransactionManager());
        nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);

        Post kept = transaction.execute(status -> {
            Post first = posts.save(new Post(null, author, 1));
            nested.executeWithoutResult(inner -> {
                Post second = posts.save(new Post(null, author, 1));
                assertThat(posts.findByAuthorId(author)).containsExactly(second, first);
                inner.setRollbackOnly();
            });
            assertThat(posts.findIdsByAuthorIdAndScore(author, 1)).containsExactly(first.id());
            assertThat(Threads.start(() -> posts.findIdsByAuthorIdAndScore(author, 1))
                            .join())
                    .isEmpty();
            return first;
        });
        transaction.executeWithoutResult(status -> {
            posts.delete(kept);
            assertThat(posts.findIdsByAuthorIdAndScore(author, 1)).isEmpty();
            status.setRollbackOnly();
        });

        assertThat(posts.findIdsByAuthorIdAndScore(author, 1)).containsExactly(kept.id());
    }

    @Test
    void duplicateValue_isRefused_andLeavesNothing() {
        Account first = accounts.save(new Account(null, name, name + "@example.com"));
        long id = accounts.newIdAt(Instant.now());
        var second = new Account(id, name + "-other", first.email());

        assertThatThrownBy(() -> accounts.save(second))
                .isInstanceOf(DuplicateKeyException.class)
                .hasMessageContaining("Account.email");
        transaction.executeWithoutResult(
                status -> assertThatThrownBy(() -> accounts.save(second)).isInstanceOf(DuplicateKeyException.class));

        assertThat(accounts.findById(id)).isEmpty();
        assertThat(claimantsOf("handle", second.handle())).isEmpty();
        assertThat(claimantsOf("email", first.email())).containsExactly(first.id());
        assertThat(accounts.save(first)).isEqualTo(first);
        accounts.saveAll(
                List.of(new Account(null, name.toUpperCase(Locale.ROOT), null), new Account(null, name + " ", null)));
        Instance.eventually()
                .until(() -> writer.tiersDuring(
                                "account_unique_handle",
                                () -> assertThat(accounts.findByHandle(name)).contains(first))
                        .equals(List.of("local")));
    }

    @Test
    void racingForOneValue_onTwoInstancesAndServers_hasOneWinner() {
        for (int round = 0; round < 5; round++) {
            String handle = name + "-" + round;
            var start = new CountDownLatch(12);
            List<CompletableFuture<Account>> racers = IntStream.range(0, 12)
                    .mapToObj(i -> Threads.start(() -> {
                        start.countDown();
                        Instance.eventually().pollInterval(Duration.ofMillis(1)).until(() -> start.getCount() == 0);
                        return (i % 2 == 0 ? writer : leader)
                                .get(Accounts.class)
                                .save(new Account(null, handle, null));
                    }))
                    .toList();

            List<Object> outcomes = racers.stream()
                    .map(racer -> racer.<Object>handle((account, e) -> e == null ? account : e.getCause())
                            .join())
                    .toList();

            assertThat(outcomes)
                    .filteredOn(DuplicateKeyException.class::isInstance)
                    .hasSize(11);
            assertThat(outcomes).filteredOn(Account.class::isInstance).hasSize(1);
        }
    }

    @Test
    void claimMadeAfterTheFirstCheck_isSeenByTheSecond() {
        try (TcpProxy.Trap claim = toIndex.holdRequest("INSERT", "account_unique_handle")) {
            CompletableFuture<Account> slow = Threads.start(() -> accounts.save(new Account(null, name, null)));
            claim.awaitCaught();
            Account quick = leader.get(Accounts.class).save(new Account(null, name, null));
            claim.release();

            assertThatThrownBy(slow::join).hasCauseInstanceOf(DuplicateKeyException.class);
            assertThat(claimantsOf("handle", name)).containsExactly(quick.id());
        }
    }

    @Test
    void value_isFreedByChangeDeleteOrRollback() {
        Account first = accounts.save(new Account(null, name, null));
        accounts.save(new Account(first.id(), name + "-new", null));
        Account second = accounts.save(new Account(null, name, null));
        assertThat(accounts.findByHandle(name)).contains(second);

        transaction.executeWithoutResult(status -> {
            accounts.save(new Account(second.id(), name + "-draft", name));
            assertThat(accounts.existsByEmail(name)).isTrue();
            assertThat(Threads.start(() -> accounts.existsByEmail(name)).join()).isFalse();
            status.setRollbackOnly();
        });
        assertThat(accounts.findByHandle(name)).contains(second);
        assertThat(claimantsOf("email", name)).isEmpty();

        accounts.delete(second);
        assertThat(claimantsOf("handle", name)).isEmpty();
        assertThat(accounts.findByHandle(name)).isEmpty();
    }

    @Sharded(name = "note", shards = 2)
    record Note(@Id Long id, long authorId, int score) {}

    interface Notes extends TieredRepository<Note, Long> {}

    @Sharded(name = "note", shards = 2)
    @IndexContent(owner = "authorId")
    record IndexedNote(@Id Long id, long authorId, int score) {}

    interface IndexedNotes extends TieredRepository<IndexedNote, Long> {
        long countByAuthorId(long authorId);
    }

    @Sharded(name = "note", shards = 2)
    @IndexContent(owner = "authorId", index = "score")
    record ScoredNote(@Id Long id, long authorId, int score) {}

    interface ScoredNotes extends TieredRepository<ScoredNote, Long> {
        long countByAuthorIdAndScore(long authorId, int score);
    }

    @Test
    void indexAddedToExistingRows_isBuiltBehindAnOldRelease() throws SQLException {
        TestDatabase database = Servers.database();
        try (Instance old = Instance.on(database, Notes.class).startProven();
                Connection blocker = database.sql().getDataSource().getConnection()) {
            Notes notes = old.get(Notes.class);
            long locked = notes.saveAll(IntStream.range(0, 3000)
                            .mapToObj(i -> new Note(null, i % 3, 5))
                            .toList())
                    .get(0)
                    .id();
            String table = database.tableHolding("note", locked);
            blocker.setAutoCommit(false);
            blocker.createStatement().execute("SELECT 1 FROM " + table + " WHERE id = " + locked + " FOR UPDATE");

            try (Instance next = Instance.on(database, IndexedNotes.class).start()) {
                IndexedNotes indexed = next.get(IndexedNotes.class);
                Instance.eventually()
                        .untilAsserted(() -> assertThatThrownBy(() -> indexed.countByAuthorId(1))
                                .isInstanceOf(TransientDataAccessException.class)
                                .hasMessageContainingAll("being built", "of 4 tables done"));
                notes.save(new Note(null, 1, 5));
                blocker.rollback();

                Instance.eventually().ignoreExceptions().until(() -> indexed.countByAuthorId(0) >= 0);
                assertThat(indexed.countByAuthorId(0)).isEqualTo(1000);
                Instance.eventually().until(() -> indexed.countByAuthorId(1) == 1001);
            }
            try (Instance last = Instance.on(database, ScoredNotes.class).start()) {
                ScoredNotes scored = last.get(ScoredNotes.class);
                assertThat(Instance.eventually()
                                .ignoreExceptions()
                                .until(() -> scored.countByAuthorIdAndScore(2, 5), count -> true))
                        .isEqualTo(1000);
            }
        }
    }
}
