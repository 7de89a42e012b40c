package io.tieredstore.ops;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.catalog.EntityMode;
import io.tieredstore.ops.Blog.Account;
import io.tieredstore.ops.Blog.Accounts;
import io.tieredstore.ops.Blog.Post;
import io.tieredstore.ops.Blog.Posts;
import io.tieredstore.routing.Periods;
import io.tieredstore.routing.Routing;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/** The ways back from a drop, a mistake and a lost store. */
class DropAndBackupTest {

    private static final TestDatabase DATABASE = Servers.database();
    private static final TcpProxy PROXY = TcpProxy.to(DATABASE.port());
    private static Instance running;

    @TempDir
    static Path folder;

    private final TieredOperations operations = running.get(TieredOperations.class);
    private final Posts posts = running.get(Posts.class);

    private static Instance.Builder blog(TestDatabase database) {
        return Instance.on(database, Posts.class, Accounts.class).with("tiered.backup-folder", folder);
    }

    @BeforeAll
    static void start() {
        running = blog(DATABASE.via(PROXY.port())).startProven();
    }

    @AfterAll
    static void stop() {
        running.close();
        PROXY.close();
    }

    @Test
    void dropPeriod_waitsForApproval_andCanBeRestoredEqual() {
        long id = Blog.fill(posts, 201801, 300).get(1).id();
        List<String> before = Blog.dump("post", "201801", DATABASE);
        Job proposed = operations.start(new Task.DropPeriod("post", 201801));
        // Jobs run in order, so this one would have run by the time that the next has.
        Blog.carryOut(operations, new Task.Backup("account", null, "bystander"));
        assertThat(operations.job(proposed.id()).state()).isEqualTo(Job.State.PROPOSED);
        assertThat(posts.findById(id)).isPresent();

        Blog.awaitDone(operations, operations.approve(proposed.id()));

        eventually()
                .until(() -> posts.findById(id).isEmpty()
                        && posts.findIdsByAuthor(201801).isEmpty());
        assertThat(Blog.dump("post", "201801", DATABASE)).isEmpty();
        DroppedEntry dropped = droppedOf("post", 201801);
        assertThat(Duration.between(dropped.dropped(), dropped.purgedAfter())).isEqualTo(Duration.ofHours(24));

        assertThatThrownBy(() -> operations.plan(new Task.RestoreDropped(
                        droppedOf("post_by_author", 201801).id())))
                .hasMessageContaining("is an index");
        Blog.carryOut(operations, new Task.RestoreDropped(dropped.id()));

        assertThat(Blog.dump("post", "201801", DATABASE)).isEqualTo(before);
        eventually()
                .until(() -> posts.findById(id).isPresent()
                        && posts.findIdsByAuthor(201801).size() == 300);
        assertThat(operations.dropped()).noneMatch(entry -> entry.period() == 201801);
    }

    private DroppedEntry droppedOf(String entity, int period) {
        return operations.dropped().stream()
                .filter(entry -> entry.entity().equals(entity) && entry.period() == period)
                .findFirst()
                .orElseThrow();
    }

    @Test
    void droppedTables_arePurgedAfterADayAndNoSooner() {
        Blog.fill(posts, 201802, 1);
        Blog.carryOut(operations, new Task.DropPeriod("post", 201802));
        long young = droppedOf("post", 201802).id();
        long old = droppedOf("post_by_author", 201802).id();
        String age = "UPDATE tiered_dropped SET dropped = dropped - INTERVAL ? MINUTE WHERE id = ?";
        DATABASE.sql().update(age, 24 * 60 - 2, young);
        DATABASE.sql().update(age, 24 * 60 + 2, old);

        try (Instance starting = blog(DATABASE).withoutDatabus().start()) {
            eventually()
                    .until(() -> starting.get(TieredOperations.class).dropped().stream()
                            .noneMatch(entry -> entry.id() == old));
        }

        assertThat(Blog.scratchTables(DATABASE, "dropped_" + old)).isEmpty();
        assertThat(Blog.scratchTables(DATABASE, "dropped_" + young)).hasSize(2);
        Blog.fill(posts, 201802, 1);
        assertThatThrownBy(() -> operations.start(new Task.RestoreDropped(young)))
                .hasMessageContaining("made by a later write");
        assertThatThrownBy(() -> operations.start(new Task.RestoreDropped(old)))
                .hasMessageContaining("No dropped tables");
    }

    @Test
    void dropPeriod_cancelledBehindALongTransaction_neverHappens() {
        long id = Blog.fill(posts, 201808, 5).get(0).id();
        Blog.whileInUse(DATABASE, "post_0001_201808", () -> {
            Job job = operations.approve(
                    operations.start(new Task.DropPeriod("post", 201808)).id());
            eventually().until(() -> operations.job(job.id()).message().contains("long transaction"));
            operations.cancel(job.id());
            assertThat(Blog.awaitEnd(operations, job).state()).isEqualTo(Job.State.CANCELLED);
        });

        Blog.fill(posts, 201809, 1);

        assertThat(operations.locate("post", id).row()).isNotNull();
    }

    @Test
    void jobs_onAnAccountThatMayNotDrop_areRefusedWithTheGrant() {
        Blog.fill(posts, 201810, 1);
        String user = "no_drop_" + DATABASE.name();
        DATABASE.sql().execute("CREATE USER " + user + " IDENTIFIED BY 'secret'");
        DATABASE.sql()
                .execute("GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER ON " + DATABASE.name() + ".* TO " + user);
        DATABASE.sql().execute("GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + user);
        Instance.Builder limited =
                blog(DATABASE).with("spring.datasource.username", user).with("spring.datasource.password", "secret");
        try (Instance instance = limited.start()) {
            for (Task task : List.of(new Task.DropPeriod("post", 201810), Task.Split.of("account", 4))) {
                assertThatThrownBy(() -> instance.get(TieredOperations.class).plan(task))
                        .hasMessageContaining("GRANT CREATE, ALTER, DROP");
            }
        }
        DATABASE.sql().execute("GRANT DROP ON " + DATABASE.name() + ".* TO " + user);
        try (Instance instance = limited.start()) {
            assertThatThrownBy(() -> instance.get(TieredOperations.class).plan(Task.Split.of("account", 4)))
                    .hasMessageContaining("GRANT LOCK TABLES");
        }
    }

    @Test
    void restore_whoseRunnerHasLostItsLease_changesNothing_andIsFinishedOnceByTheNext() {
        long id = Blog.fill(posts, 201811, 5).get(0).id();
        Blog.carryOut(operations, new Task.Backup("post", 201811, "november"));
        posts.incrementLikes(id, 2);
        Job job;
        try (TcpProxy.Trap verified = PROXY.holdReplyTo("SET memo = ", "_tiered_load_")) {
            job = operations.approve(
                    operations.start(new Task.Restore("november", null)).id());
            verified.awaitCaught();
            DATABASE.sql()
                    .update(
                            "UPDATE tiered_lease SET holder = 'another', expires = UTC_TIMESTAMP(6) + INTERVAL 1 HOUR WHERE name = 'jobs'");
        }
        eventually()
                .until(() -> Thread.getAllStackTraces().keySet().stream()
                        .noneMatch(thread -> thread.getName().startsWith("tiered-job-progress")));
        assertThat(operations.dropped()).noneMatch(entry -> entry.period() == 201811);
        assertThat(posts.incrementLikes(id, 0)).isEqualTo(2);
        operations.cancel(job.id());

        DATABASE.sql().update("UPDATE tiered_lease SET expires = '2000-01-01' WHERE name = 'jobs'");

        Blog.awaitDone(operations, job);
        assertThat(operations.dropped().stream().filter(entry -> entry.period() == 201811))
                .hasSize(4);
        assertThat(posts.incrementLikes(id, 0)).isZero();
    }

    @Test
    void restore_ofAUniqueValueThatAnotherRowHasTakenSince_failsAndNamesThatRow() {
        try (Instance fresh = blog(Servers.database()).withoutDatabus().start()) {
            TieredOperations own = fresh.get(TieredOperations.class);
            Accounts accounts = fresh.get(Accounts.class);
            List<String> ids = IntStream.range(0, 2)
                    .mapToObj(shard -> IntStream.range(0, 9)
                            .mapToObj(i -> "u" + i)
                            .filter(id -> Routing.shardOf(id, 2) == shard)
                            .findFirst()
                            .orElseThrow())
                    .toList();
            accounts.save(new Account(ids.get(0), "taken", 0));
            Blog.carryOut(own, new Task.Backup("account", null, "handles"));
            accounts.deleteById(ids.get(0));
            accounts.save(new Account(ids.get(1), "taken", 0));

            Job job = Blog.awaitEnd(
                    own,
                    own.approve(own.start(new Task.Restore("handles", "account_0000"))
                            .id()));

            assertThat(job.message()).contains("The rows [" + ids.get(1) + "] have taken");
            assertThat(accounts.scan()).hasSize(1);
            Blog.carryOut(own, new Task.Restore("handles", null));
            assertThat(accounts.scan()).extracting(Account::id).containsExactly(ids.get(0));
        }
    }

    @Test
    void job_thatNoInstanceCanRun_saysSoAndCanBeCancelled() {
        TestDatabase database = Servers.database();
        try (Instance without =
                Instance.on(database, Accounts.class).withoutDatabus().start()) {
            TieredOperations own = without.get(TieredOperations.class);
            Job job;
            try (Instance with = blog(database).withoutDatabus().start()) {
                with.get(Accounts.class)
                        .saveAll(IntStream.range(0, 100)
                                .mapToObj(i -> new Account("a" + i, "h" + i, 0))
                                .toList());
                job = with.get(TieredOperations.class).start(new Task.Backup("account", null, "orphan"), 1);
                eventually().until(() -> own.job(job.id()).state() == Job.State.RUNNING);
            }
            String age = "UPDATE tiered_job SET updated = updated - INTERVAL 1 MINUTE";
            database.sql().update(age);
            eventually().until(() -> own.job(job.id()).message().startsWith("No running instance can"));
            own.cancel(job.id());
            database.sql().update(age);

            assertThat(Blog.awaitEnd(own, job).state()).isEqualTo(Job.State.CANCELLED);
            assertThat(folder.resolve("orphan")).doesNotExist();
        }
    }

    @Test
    void jobs_inAQueue_followOneAnotherWithoutWaitingForTheNextLook() {
        Blog.fill(posts, 201701, 1);
        List<Job> queued = IntStream.range(0, 5)
                .mapToObj(i -> operations.start(new Task.Backup("post", 201701, "queued" + i)))
                .toList();

        queued.forEach(job -> Blog.awaitDone(operations, job));

        assertThat(Duration.between(
                        operations.job(queued.get(2).id()).updated(),
                        operations.job(queued.get(4).id()).updated()))
                .isLessThan(Duration.ofSeconds(2));
    }

    @Test
    void dropPeriod_thatHasNotEnded_isRefused() {
        int now = Periods.of(ShardPeriod.MONTH, System.currentTimeMillis());

        assertThatThrownBy(() -> operations.start(new Task.DropPeriod("post", now)))
                .hasMessageContaining("has not ended");
        assertThatThrownBy(() -> operations.start(new Task.DropPeriod("account", 0)))
                .hasMessageContaining("has not ended");
    }

    @Test
    void restore_ofATableDestroyedByHand_comparesEqualAndLeavesTheOthers() {
        List<Post> saved = Blog.fill(posts, 201803, 1500);
        List<String> before = Blog.dump("post", "0001_201803", DATABASE);
        Blog.carryOut(operations, new Task.Backup("post", 201803, "march"));
        long later = saved.stream()
                .map(Post::id)
                .filter(id -> Routing.shardOf(id, 2) == 0)
                .findFirst()
                .orElseThrow();
        long lost = saved.stream()
                .map(Post::id)
                .filter(id -> Routing.shardOf(id, 2) == 1)
                .findFirst()
                .orElseThrow();
        posts.save(Post.of(later, 201803, "after the backup"));
        DATABASE.sql().execute("DROP TABLE post_0001_201803");
        assertThatThrownBy(() -> posts.deleteById(lost)).hasMessageContaining("Restore it from a backup");

        Blog.carryOut(operations, new Task.Restore("march", "post_0001_201803"));

        assertThat(Blog.dump("post", "0001_201803", DATABASE)).isEqualTo(before);
        assertThat(posts.findById(lost)).isPresent();
        assertThat(posts.findById(later).orElseThrow().text()).isEqualTo("after the backup");
    }

    @Test
    void restore_ofAMonth_putsBackRowsAndCountersAndKeepsWhatItReplaced() {
        List<Post> saved = Blog.fill(posts, 201804, 50);
        long liked = saved.get(0).id();
        long elsewhere = Blog.fill(posts, 201805, 1).get(0).id();
        posts.incrementLikes(liked, Long.MAX_VALUE - 5);
        List<String> before = Blog.dump("post", "201804", DATABASE);
        Blog.carryOut(operations, new Task.Backup("post", 201804, "april"));
        posts.deleteById(liked);
        posts.incrementLikes(saved.get(1).id(), 3);
        posts.incrementLikes(elsewhere, 9);
        posts.save(Post.of(saved.get(2).id(), 1, "a mistake"));
        operations.degrade("post", EntityMode.READ_ONLY);

        Blog.carryOut(operations, new Task.Restore("april", null));

        operations.degrade("post", EntityMode.NORMAL);
        assertThat(Blog.dump("post", "201804", DATABASE)).isEqualTo(before);
        eventually()
                .untilAsserted(() -> assertThat(
                                posts.findAllById(List.of(liked, saved.get(1).id(), elsewhere)))
                        .extracting(Post::likes)
                        .containsExactly(Long.MAX_VALUE - 5, 0L, 9L));
        eventually()
                .until(() -> posts.findIdsByAuthor(201804).size() == 50
                        && posts.findIdsByAuthor(1).isEmpty());
        String table = operations.locate("post", saved.get(2).id()).table();
        long replaced = operations.dropped().stream()
                .filter(entry -> entry.tables().contains(table))
                .findFirst()
                .orElseThrow()
                .id();
        assertThat(Blog.carryOut(operations, new Task.RestoreDropped(replaced)).message())
                .contains("tiered_restored_" + replaced);
        assertThat(DATABASE.sql().queryForList("SELECT text FROM tiered_restored_" + replaced, String.class))
                .contains("a mistake");
    }

    @Test
    void backup_whileTransactionsMoveMoney_isOneMomentOfTheDatabase_andOpensInANewStoreWithOtherShards() {
        Accounts accounts = running.get(Accounts.class);
        List<String> ids = IntStream.range(0, 40).mapToObj(i -> "a" + i).toList();
        accounts.saveAll(ids.stream().map(id -> new Account(id, "h" + id, 100)).toList());
        Function<Integer, String> inShard = shard -> ids.stream()
                .filter(id -> Routing.shardOf(id, 2) == shard)
                .findFirst()
                .orElseThrow();
        Job job;
        try (TcpProxy.Trap between = PROXY.holdRequest("`balance` FROM `account_0001`", "ORDER BY")) {
            job = operations.start(new Task.Backup("account", null, "accounts"));
            between.awaitCaught();
            accounts.saveAll(
                    List.of(new Account(inShard.apply(0), "from", 40), new Account(inShard.apply(1), "to", 160)));
        }
        Blog.awaitDone(operations, job);

        try (Instance fresh = Instance.on(Servers.databaseOnMariaDb(), MoveTest.SplitAccounts.class)
                .with("tiered.backup-folder", folder)
                .withoutDatabus()
                .start()) {
            Blog.carryOut(fresh.get(TieredOperations.class), new Task.Restore("accounts", null));

            var restored = fresh.get(MoveTest.SplitAccounts.class);
            assertThat(restored.findAllById(ids)).hasSize(40).allMatch(account -> account.balance() == 100);
            assertThatThrownBy(() -> restored.save(new MoveTest.SplitAccount("new", "ha7", 0)))
                    .isInstanceOf(DuplicateKeyException.class);
        }
    }

    @Test
    void restore_inANewStore_givesNoBackdatedIdAgain() {
        List<Long> ids = Blog.fill(posts, 201806, 10).stream().map(Post::id).toList();
        Blog.carryOut(operations, new Task.Backup("post", 201806, "june"));

        try (Instance fresh = blog(Servers.database()).withoutDatabus().start()) {
            Blog.carryOut(fresh.get(TieredOperations.class), new Task.Restore("june", null));
            Blog.fill(fresh.get(Posts.class), 201806, 10);

            assertThat(fresh.get(Posts.class).findIdsByAuthor(201806))
                    .hasSize(20)
                    .containsAll(ids);
        }
    }

    @Test
    void restore_ofADamagedOrUnknownBackup_isRefusedBeforeAnythingChanges() throws IOException {
        Blog.fill(posts, 201807, 20);
        Blog.carryOut(operations, new Task.Backup("post", 201807, "july"));
        int jobs = operations.jobs().size();

        for (String name : List.of("post_0001_201807.gz", "counters.gz", "manifest.json")) {
            Path file = folder.resolve("july").resolve(name);
            byte[] whole = Files.readAllBytes(file);
            Files.write(file, Arrays.copyOf(whole, whole.length - 1));
            assertThatThrownBy(() -> operations.start(new Task.Restore("july", null)))
                    .hasMessageContainingAll("is damaged", name);
            Files.write(file, whole);
        }
        Map.of(
                        new Task.Restore("never", null), "no finished backup",
                        new Task.Restore("july", "post_0000_201801"), "has nothing for a table",
                        new Task.Restore("../july", null), "cannot be named",
                        new Task.Backup("post", null, "july"), "exists already",
                        new Task.Backup("nope", null, "x"), "No entity")
                .forEach((task, message) -> assertThatThrownBy(() -> operations.start(task))
                        .isInstanceOf(InvalidDataAccessApiUsageException.class)
                        .hasMessageContaining(message));
        assertThat(operations.jobs()).hasSize(jobs);
        assertThat(operations.plan(new Task.Restore("july", null)).needsApproval())
                .isTrue();
    }
}
