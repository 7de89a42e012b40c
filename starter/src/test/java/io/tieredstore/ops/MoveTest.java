package io.tieredstore.ops;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.annotation.DeviceStream;
import io.tieredstore.annotation.OnChange;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.annotation.Unique;
import io.tieredstore.listener.Change;
import io.tieredstore.ops.Blog.Account;
import io.tieredstore.ops.Blog.Accounts;
import io.tieredstore.ops.Blog.Post;
import io.tieredstore.ops.Blog.Posts;
import io.tieredstore.repository.StreamRepository;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.routing.Routing;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.annotation.Id;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** Tables that change their place while two instances use them. */
class MoveTest {

    @Sharded(name = "account", shards = 4)
    record SplitAccount(@Id String id, @Unique String handle, long balance) {}

    @DeviceStream(device = "device", time = "at", shards = 1)
    record Reading(String device, Instant at, String body) {}

    @Sharded(shards = 1)
    record Note(@Id Long id, String text) {}

    interface Notes extends TieredRepository<Note, Long> {}

    static class SlowListener {
        final List<String> seen = new CopyOnWriteArrayList<>();
        final CompletableFuture<Boolean> released = new CompletableFuture<>();

        @OnChange
        void on(Change<Note> change) {
            if (change.after() != null && change.after().text().equals("slow")) {
                released.join();
            }
            seen.add(
                    change.after() == null
                            ? change.kind().name()
                            : change.after().text());
        }
    }

    interface SplitAccounts extends TieredRepository<SplitAccount, String> {}

    interface Readings extends StreamRepository<Reading> {}

    private static final TestDatabase A = Servers.database();
    private static final TestDatabase B = Servers.databaseOnSecondServer();
    private static final TcpProxy TO_A = TcpProxy.to(A.port());
    private static final TcpProxy TO_B = TcpProxy.to(B.port());
    private static Instance runner;
    private static Instance other;

    private final TieredOperations operations = runner.get(TieredOperations.class);
    private final Posts posts = runner.get(Posts.class);

    private static Instance.Builder application(TestDatabase a, TestDatabase b, Class<?>... repositories) {
        return Instance.on(a, repositories).database("default", a).database("old", b);
    }

    private static Instance.Builder blog(TestDatabase a, TestDatabase b) {
        return application(a, b, Posts.class, Accounts.class, Readings.class)
                .with("tiered.entities.post.databases", "default")
                .with("tiered.entities.account.databases", "default")
                .with("tiered.entities.reading.databases", "default");
    }

    @BeforeAll
    static void start() {
        runner = blog(A.via(TO_A.port()), B.via(TO_B.port())).startProven();
        // Without DDL it runs no move, so every move passes the proxies.
        other = blog(A, B).with("tiered.ddl", "validate").startProven();
    }

    @AfterAll
    static void stop() {
        other.close();
        runner.close();
        TO_A.close();
        TO_B.close();
    }

    @Test
    void moveOfAMonth_whileItIsReadAndWritten_failsNoCallAndKeepsRowsIndexesAndCaches() {
        List<Post> saved = Blog.fill(posts, 201901, 2500);
        long beforeDdl = epochOfPosts();
        A.sql().execute("CREATE INDEX by_score ON post_0000_201901 (score)");
        List<String> untouched = Blog.dump("post", "201901", A);
        long epoch = eventually().until(MoveTest::epochOfPosts, now -> now != beforeDdl);
        var last = new ConcurrentHashMap<Long, Post>();

        var load = new Load(4, (thread, i) -> {
            Instance instance = thread % 2 == 0 ? runner : other;
            Posts mine = instance.get(Posts.class);
            long id = i % 2 == 0
                    ? saved.get(thread + 4 * (i % 50)).id()
                    : mine.newIdAt(Instant.parse("2019-01-20T00:00:00Z"));
            Post post = Post.of(id, 100 + thread, "call " + i);
            last.put(
                    id,
                    i % 3 == 0
                            ? instance.get(TransactionTemplate.class).execute(status -> mine.save(post))
                            : i % 2 == 0 ? mine.save(post) : mine.insert(post));
            assertThat(mine.findById(id)).contains(post);
            assertThat(mine.findIdsByAuthor(100 + thread)).contains(id);
        });
        Job job;
        try (load) {
            job = Blog.carryOut(operations, Task.Move.ofPeriod("post", 201901, "old"));
        }

        System.out.println("Longest round of calls during a move: " + load.longestCall());
        assertThat(load.longestCall()).isLessThan(Duration.ofSeconds(2));
        assertThat(job.plan().steps())
                .hasSize(4)
                .anyMatch(step -> step.contains("post_by_author_0001_201901 on 'old'"));
        assertThat(Blog.dump("post", "201901", A)).isEmpty();
        assertThat(Blog.dump("post", "201901", B).stream()
                        .filter(row -> !row.contains("call "))
                        .toList())
                .isSubsetOf(untouched)
                .hasSize(2500
                        - (int) saved.stream()
                                .filter(post -> last.containsKey(post.id()))
                                .count());
        assertThat(other.get(Posts.class).scan().filter(post -> last.containsKey(post.id())))
                .containsExactlyInAnyOrderElementsOf(last.values());
        assertThat(B.sql().queryForList("SHOW INDEX FROM post_0000_201901 WHERE key_name = 'by_score'"))
                .hasSize(1);
        assertThat(operations.dropped().stream().filter(entry -> entry.period() == 201901))
                .hasSize(4);
        assertThat(Blog.scratchTables(B, "copy")).isEmpty();
        assertThat(epochOfPosts()).isEqualTo(epoch);

        long id = saved.get(2499).id();
        other.get(Posts.class).findById(id);
        B.sql().update("UPDATE " + operations.locate("post", id).table() + " SET text = 'by hand' WHERE id = ?", id);
        eventually()
                .until(() -> "by hand"
                        .equals(other.get(Posts.class)
                                .findById(id)
                                .orElseThrow()
                                .text()));
        assertThat(runner.measure("tiered.databus.gaps") + other.measure("tiered.databus.gaps"))
                .isZero();
    }

    private static long epochOfPosts() {
        return A.sql().queryForObject("SELECT epoch FROM tiered_family WHERE name = 'post'", Long.class);
    }

    @Test
    void split_whileRowsAreWrittenAndScanned_keepsEachOnceAndAcceptsEitherCountInCode() {
        Accounts accounts = other.get(Accounts.class);
        accounts.saveAll(IntStream.range(0, 1500)
                .mapToObj(i -> new Account("帐" + i, "h" + i, 0))
                .toList());
        Iterator<Account> scan = accounts.scan().iterator();
        var scanned = new ArrayList<>(List.of(scan.next().id()));

        try (var load = new Load(2, (thread, i) -> {
            var account = new Account("帐" + (thread + 2 * (i % 100)), "t" + thread + "-" + i, i);
            accounts.save(account);
            assertThat(accounts.findByHandle(account.handle())).contains(account);
        })) {
            Blog.carryOut(operations, Task.Split.of("account", 4));
            assertThat(load.calls()).isPositive();
        }

        scan.forEachRemaining(account -> scanned.add(account.id()));
        assertThat(scanned).hasSize(1500).doesNotHaveDuplicates();
        assertThat(A.tables("account")).containsExactly("account_0002", "account_0003", "account_0004", "account_0005");
        assertThat(A.tables("account_unique_handle")).hasSize(4);
        assertThat(A.tableHolding("account", "帐7")).isEqualTo("account_000" + (2 + Routing.shardOf("帐7", 4)));
        assertThatThrownBy(() -> accounts.save(new Account("new", "h1499", 0)))
                .isInstanceOf(DuplicateKeyException.class);
        try (Instance next =
                application(A, B, SplitAccounts.class).withoutDatabus().start()) {
            assertThat(next.get(SplitAccounts.class).findById("帐1499")).contains(new SplitAccount("帐1499", "h1499", 0));
        }
        try (Instance same = application(A, B, Accounts.class).withoutDatabus().start()) {
            assertThat(same.get(Accounts.class).findByHandle("h1498")).isPresent();
        }
    }

    @Test
    void switch_whoseRunnerHangsAfterTheFence_isFinishedByTheFirstCaller() {
        long id = shardZeroOf(Blog.fill(posts, 201902, 20));
        Posts theirs = other.get(Posts.class);
        theirs.findById(id);
        Job job;
        try (TcpProxy.Trap fenced = TO_A.holdReplyTo("ALTER TABLE `post_0000_201902` RENAME")) {
            job = operations.start(new Task.Move("post", 201902, 0, "old"));
            fenced.awaitCaught();

            theirs.save(Post.of(id, 201902, "after the fence"));

            assertThat(B.sql().queryForObject("SELECT text FROM post_0000_201902 WHERE id = ?", String.class, id))
                    .isEqualTo("after the fence");
        }
        Blog.awaitDone(operations, job);
        assertThat(posts.findIdsByAuthor(201902)).hasSize(20);
    }

    @Test
    void fence_whoseRunnerHangs_endsByItselfAndLosesNoLaterWrite() {
        long id = shardZeroOf(Blog.fill(posts, 201903, 20));
        Job job;
        try (TcpProxy.Trap deciding = TO_A.holdRequest("ALTER TABLE `post_0000_201903` RENAME")) {
            job = operations.start(new Task.Move("post", 201903, 0, "old"));
            deciding.awaitCaught();

            other.get(Posts.class).save(Post.of(id, 201903, "while it hung"));
        }
        Blog.awaitDone(operations, job);
        assertThat(B.sql().queryForObject("SELECT text FROM post_0000_201903 WHERE id = ?", String.class, id))
                .isEqualTo("while it hung");
    }

    private static long shardZeroOf(List<Post> saved) {
        return saved.stream()
                .map(Post::id)
                .filter(id -> Routing.shardOf(id, 2) == 0)
                .findFirst()
                .orElseThrow();
    }

    @Test
    void copy_changedBehindTheJobsBack_isMendedByTheVerification() {
        Blog.fill(posts, 201904, 100);
        List<String> before = Blog.dump("post", "0000_201904", A);
        Job job;
        try (TcpProxy.Trap written = TO_B.holdReplyTo("INSERT INTO `_tiered_copy_")) {
            job = operations.start(new Task.Move("post", 201904, 0, "old"));
            written.awaitCaught();
            try (TcpProxy.Trap checked = TO_B.holdReplyTo("BIT_XOR")) {
                written.release();
                checked.awaitCaught();
                B.sql().update("UPDATE " + Blog.scratchTables(B, "copy").get(0) + " SET score = score + 1e-9 LIMIT 1");
            }
        }
        Blog.awaitDone(operations, job);
        assertThat(Blog.dump("post", "0000_201904", B)).isEqualTo(before);
    }

    @Test
    void move_behindALongTransaction_waitsWithoutStallingOthers() {
        long id = shardZeroOf(Blog.fill(posts, 201905, 20));
        var job = new AtomicReference<Job>();
        try (var load = new Load(1, (thread, i) -> other.get(Posts.class).save(Post.of(id, 201905, "call " + i)))) {
            Blog.whileInUse(A, "post_0000_201905", () -> {
                TcpProxy.Count fences = TO_A.count("LOCK TABLES", "WRITE");
                job.set(operations.start(new Task.Move("post", 201905, 0, "old")));
                eventually().until(() -> fences.get() >= 3);
                assertThat(operations.job(job.get().id()).message()).contains("quiet moment");
                assertThat(load.longestCall()).isLessThan(Duration.ofMillis(800));
            });
            Blog.awaitDone(operations, job.get());
        }
    }

    @Test
    void transaction_whoseSnapshotIsOlderThanATablesArrival_neverSeesItHalfCopied() {
        long id = shardZeroOf(Blog.fill(posts, 201906, 20));
        Blog.carryOut(operations, new Task.Move("post", 201906, 0, "old"));
        Job back;
        try (TcpProxy.Trap copying = TO_A.holdRequest("INSERT INTO `_tiered_copy_")) {
            back = operations.start(new Task.Move("post", 201906, 0, "default"));
            copying.awaitCaught();
            other.get(TransactionTemplate.class).executeWithoutResult(status -> {
                other.get(JdbcTemplate.class).queryForList("SELECT * FROM tiered_database");
                copying.release();
                Blog.awaitDone(operations, back);

                assertThat(other.get(Posts.class).findById(id)).isPresent();
            });
        }
    }

    @Test
    void job_throttledThenCancelled_showsProgressAndLeavesTheTableWhereItWas() {
        Blog.fill(posts, 201907, 5000);
        List<String> before = Blog.dump("post", "201907", A);
        Job job = operations.as("ada").start(new Task.Move("post", 201907, 0, "old"), 10);

        Job running = eventually().until(() -> operations.job(job.id()), now -> now.timeLeft() != null);
        assertThat(running.rowsDone()).isBetween(1L, 1000L);
        assertThat(running.message()).isEqualTo("Copies post_0000_201907");
        other.get(TieredOperations.class).as("bo").cancel(job.id());

        assertThat(Blog.awaitEnd(operations, job).state()).isEqualTo(Job.State.CANCELLED);
        assertThat(Blog.dump("post", "201907", A)).isEqualTo(before);
        assertThat(Blog.scratchTables(B, "copy")).isEmpty();
        assertThat(operations.auditTrail(5).stream().map(entry -> entry.actor() + ": " + entry.action()))
                .contains(
                        "bo: Cancelled job " + job.id(),
                        "ada: Started job " + job.id() + ": Move shard 0 of period 201907 of 'post' to 'old'");
        assertThatThrownBy(() -> operations.cancel(job.id())).hasMessageContaining("is CANCELLED");
    }

    @Test
    void moveOfAShard_ofAStream_takesItsFutureMonthsTooAndIsFollowedByAnOpenRange() {
        Readings readings = other.get(Readings.class);
        Instant start = Instant.now().minusSeconds(3);
        readings.appendAll(IntStream.range(0, 1200)
                .mapToObj(i -> new Reading("d" + i % 2, start.plusMillis(i / 4), "m" + i))
                .toList());
        Iterator<Reading> range =
                readings.range("d0", start, start.plusSeconds(1)).iterator();
        var read = new ArrayList<>(List.of(range.next()));

        Blog.carryOut(operations, Task.Move.ofShard("reading", 0, "old"));

        range.forEachRemaining(read::add);
        assertThat(read).hasSize(600).doesNotHaveDuplicates();
        runner.get(Readings.class).append(new Reading("d0", start.plus(Duration.ofDays(200)), "later"));
        assertThat(A.tables("reading")).isEmpty();
        assertThat(Blog.dump("reading", "", B)).hasSize(1201);
    }

    @Test
    void listener_behindOnTheOldServer_getsAKeysChangesInOrderAcrossMovesThereAndBack() {
        TestDatabase first = Servers.database();
        TestDatabase second = Servers.databaseOnSecondServer();
        try (TcpProxy proxy = TcpProxy.to(first.port());
                Instance listening = application(first.via(proxy.port()), second, Notes.class)
                        .with("tiered.entities.note.databases", "default")
                        .withBeans(SlowListener.class)
                        .start()) {
            Notes notes = listening.get(Notes.class);
            SlowListener listener = listening.get(SlowListener.class);
            try {
                notes.save(new Note(1L, "first"));
                eventually().until(() -> listener.seen.contains("first"));
                // The old server's reader stands still until it is started again, and the new one's does not.
                proxy.freezeConnectionsWith("binlog_checksum=");
                notes.save(new Note(1L, "before"));
                Blog.carryOut(listening.get(TieredOperations.class), Task.Move.ofShard("note", 0, "old"));
                notes.save(new Note(1L, "slow"));
                notes.save(new Note(1L, "there"));
                Blog.carryOut(listening.get(TieredOperations.class), Task.Move.ofShard("note", 0, "default"));
                notes.save(new Note(1L, "back"));
            } finally {
                listener.released.complete(true);
            }

            eventually().until(() -> listener.seen.size() >= 5);
            assertThat(listener.seen).containsExactly("first", "before", "slow", "there", "back");
        }
        try (Instance without =
                Instance.on(first, Notes.class).withBeans(SlowListener.class).start()) {
            assertThat(without.get(Notes.class).findById(1L)).contains(new Note(1L, "back"));
            eventually().until(() -> without.get(SlowListener.class).seen.contains("GAP"));
        }
    }

    @Test
    void move_cancelledAfterOneTableWhileItsTargetHangs_takesTheIndexesAlongWhenItIsStartedAgain() {
        TestDatabase first = Servers.database();
        TestDatabase second = Servers.databaseOnSecondServer();
        try (TcpProxy proxy = TcpProxy.to(second.port());
                Instance alone = application(first, second.via(proxy.port()), Accounts.class)
                        .with("tiered.entities.account.databases", "default")
                        .start()) {
            TieredOperations own = alone.get(TieredOperations.class);
            alone.get(Accounts.class)
                    .saveAll(IntStream.range(0, 20)
                            .mapToObj(i -> new Account("a" + i, "h" + i, 0))
                            .toList());
            var whole = new Task.Move("account", null, null, "old");
            Job job;
            try (TcpProxy.Trap switching = proxy.holdReplyTo("TO `account_0000`")) {
                job = own.start(whole);
                switching.awaitCaught();
                own.cancel(job.id());
            }
            eventually().until(() -> own.dropped().size() >= 1);
            proxy.refuse();
            assertThat(Blog.awaitEnd(own, job).state()).isEqualTo(Job.State.CANCELLED);
            assertThat(first.sql()
                            .queryForObject(
                                    "SELECT definition FROM tiered_family WHERE name = 'account_unique_handle'",
                                    String.class))
                    .doesNotContain("old");
            proxy.restore();
            eventually().ignoreExceptions().until(() -> own.plan(whole).steps().size() >= 2);

            Blog.carryOut(own, whole);

            assertThat(Blog.dump("account_unique_handle", "", second)).hasSize(20);
            assertThat(Blog.dump("account", "", second)).hasSize(20);
        }
    }

    @Test
    void switch_whoseCopyIsLostAfterTheFence_bringsTheOldTableBack() {
        long id = shardZeroOf(Blog.fill(posts, 201912, 20));
        Job job;
        try (TcpProxy.Trap fenced = TO_A.holdReplyTo("ALTER TABLE `post_0000_201912` RENAME")) {
            job = operations.start(new Task.Move("post", 201912, 0, "old"));
            fenced.awaitCaught();
            B.sql().execute("DROP TABLE " + Blog.scratchTables(B, "copy").get(0));
        }
        Blog.awaitDone(operations, job);
        assertThat(B.tableHolding("post", id)).isEqualTo("post_0000_201912");
    }

    @Test
    void archivePolicy_movesThePeriodsThatAreOldEnough() {
        Blog.fill(posts, 200901, 5);
        Blog.fill(posts, 201101, 5);
        long days = Duration.between(Instant.parse("2010-01-01T00:00:00Z"), Instant.now())
                .toDays();

        try (Instance archiving = blog(A.via(TO_A.port()), B.via(TO_B.port()))
                .with("tiered.archive.post.after", days + "d")
                .with("tiered.archive.post.to", "old")
                .start()) {
            Job job = eventually()
                    .until(
                            () -> operations.jobs().stream()
                                    .filter(any -> any.task().equals(Task.Move.ofPeriod("post", 200901, "old")))
                                    .findFirst(),
                            Optional::isPresent)
                    .orElseThrow();
            Blog.awaitDone(archiving.get(TieredOperations.class), job);
        }

        assertThat(Blog.dump("post", "200901", B)).hasSize(5);
        assertThat(Blog.dump("post", "201101", A)).hasSize(5);
    }

    @Test
    void start_badTask_isRefusedBeforeAnythingChanges() {
        Blog.fill(posts, 201908, 1);
        Blog.fill(posts, 201909, 1);
        Blog.fill(posts, 201910, 1);
        Blog.fill(posts, 201911, 1);
        A.sql().execute("ALTER TABLE post_0001_201909 ADD COLUMN by_hand INT");
        B.sql().execute("CREATE TABLE post_0000_201910 (id BIGINT PRIMARY KEY)");
        A.sql().execute("CREATE TRIGGER notes BEFORE DELETE ON post_0000_201911 FOR EACH ROW SET @gone = 1");
        int jobs = operations.jobs().size();

        Map.of(
                        Task.Move.ofPeriod("nope", 201908, "old"), "No entity with tables is named 'nope'",
                        Task.Move.ofPeriod("post", 201908, "x\ny"), "No database is named 'x y'",
                        Task.Move.ofPeriod("post", 199901, "old"), "no tables for period 199901",
                        Task.Move.ofPeriod("post", 201908, "default"), "is on 'default' already",
                        Task.Move.ofShard("post", 9, "old"), "no such shard",
                        Task.Move.ofPeriod("post", 201909, "old"), "by_hand, which a copy would lose",
                        Task.Move.ofPeriod("post", 201910, "old"), "exists already",
                        Task.Move.ofPeriod("post", 201911, "old"), "has a trigger",
                        Task.Split.of("post", 4), "reshard()",
                        Task.Split.of("account", 7), "do not split into 7")
                .forEach((task, message) -> assertThatThrownBy(() -> operations.start(task))
                        .isInstanceOf(InvalidDataAccessApiUsageException.class)
                        .hasMessageContaining(message));
        try (Instance newer = blog(A, B).database("third", Servers.database()).start()) {
            assertThatThrownBy(
                            () -> newer.get(TieredOperations.class).start(Task.Move.ofPeriod("post", 201908, "third")))
                    .hasMessageContaining("2 running instances do not know database 'third'");
        }
        assertThatThrownBy(() -> other.get(TieredOperations.class).plan(Task.Move.ofPeriod("post", 201908, "old")))
                .hasMessageContaining("tiered.ddl is validate");
        assertThat(operations.plan(Task.Move.ofPeriod("post", 201908, "old")).steps())
                .hasSize(4);
        assertThat(operations.jobs()).hasSize(jobs);
        assertThat(Blog.dump("post", "201908", A)).hasSize(1);
    }
}
