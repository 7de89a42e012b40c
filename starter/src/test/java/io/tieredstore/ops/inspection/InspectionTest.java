package io.tieredstore.ops.inspection;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.annotation.Counter;
import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.annotation.Unique;
import io.tieredstore.devservices.LocalServer;
import io.tieredstore.ops.TieredOperations;
import io.tieredstore.ops.inspection.Finding.Severity;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.routing.Periods;
import io.tieredstore.routing.Routing;
import io.tieredstore.routing.TableName;
import io.tieredstore.support.Closer;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.RedisAdmin;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.TestDatabase;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.data.annotation.Id;
import org.springframework.jdbc.core.JdbcTemplate;

/** Each test damages a store of its own by hand. Only the binlog's checks need the Databus, so it mends nothing. */
class InspectionTest {

    @Sharded(shards = 4, period = ShardPeriod.MONTH)
    @IndexContent(owner = "author")
    record Post(@Id Long id, long author, boolean open, int score, String text) {}

    interface Posts extends TieredRepository<Post, Long> {}

    @Sharded(name = "post", shards = 4, period = ShardPeriod.MONTH)
    record PostWithoutIndex(@Id Long id, long author, boolean open, int score, String text) {}

    interface PostsWithoutIndex extends TieredRepository<PostWithoutIndex, Long> {}

    @Sharded(shards = 2)
    record Account(@Id String id, @Unique String handle, UUID token, BigDecimal balance, Instant joined) {}

    interface Accounts extends TieredRepository<Account, String> {}

    record Likes(@Id Long id, @Counter long likes) {}

    interface LikesRepository extends TieredRepository<Likes, Long> {}

    private static final int MONTH = Periods.of(ShardPeriod.MONTH, System.currentTimeMillis());
    private static final int NEXT_MONTH = Periods.after(ShardPeriod.MONTH, System.currentTimeMillis());

    private final Closer closer = new Closer();

    @AfterEach
    void stop() {
        closer.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void inspect_soundThenDamagedTables_findsNothingThenEachDrift(boolean mariaDb) {
        TestDatabase database = mariaDb ? Servers.databaseOnMariaDb() : Servers.database();
        Instance instance = start(application(database));
        instance.get(Posts.class).saveAll(posts(50, i -> i));
        instance.get(Accounts.class).save(account("a", "ann"));

        InspectionReport sound = inspect(instance);
        assertThat(sound.findings()).allMatch(finding -> finding.check().equals("redis-settings"));
        assertThat(sound.tables())
                .isEqualTo(database.sql().queryForList("SHOW TABLES", String.class).stream()
                        .flatMap(name -> TableName.parse(name).stream())
                        .count());

        JdbcTemplate sql = database.sql();
        sql.execute("DROP TABLE post_0000_" + NEXT_MONTH);
        sql.execute("ALTER TABLE post_0001_" + NEXT_MONTH + " DROP COLUMN text, ADD note INT, ADD must INT NOT NULL");
        sql.execute("ALTER TABLE post_0002_" + NEXT_MONTH
                + " DROP COLUMN text, MODIFY score SMALLINT, ADD UNIQUE u (author, open)");
        sql.execute("ALTER TABLE post_0003_" + NEXT_MONTH + " DROP PRIMARY KEY");
        sql.execute("ALTER TABLE account_0000 MODIFY id VARCHAR(255) COLLATE utf8mb4_general_ci");
        sql.execute("CREATE TABLE parent (id BIGINT PRIMARY KEY)");
        sql.execute("ALTER TABLE post_0003_" + NEXT_MONTH
                + " ADD CONSTRAINT fk FOREIGN KEY (author) REFERENCES parent (id) ON DELETE CASCADE");
        sql.execute(
                "CREATE TABLE own (id BIGINT PRIMARY KEY, CONSTRAINT own FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE)");

        InspectionReport damaged = inspect(instance);
        assertThat(of(damaged, "schema-drift"))
                .map(finding -> finding.severity() + " "
                        + finding.problem()
                                .replace("_" + NEXT_MONTH, "")
                                .replace("smallint(6)", "smallint")
                                .replace(", on 'default'.", ""))
                .containsExactlyInAnyOrder(
                        "CRITICAL A table is missing: post_0000",
                        "CRITICAL Column text is missing: post_0001, post_0002",
                        "CRITICAL Column must is not in the catalog and has no default, so inserts fail: post_0001",
                        "INFO Column note is not in the catalog: post_0001",
                        "CRITICAL Column score is smallint, not INT: post_0002",
                        "CRITICAL The unique key u lets a save overwrite another row: post_0002",
                        "CRITICAL The primary key is [], not [id]: post_0003",
                        "CRITICAL Column id has the collation utf8mb4_general_ci, so MySQL and the caches compare it differently: account_0000");
        assertThat(only(damaged, "foreign-key-cascade").problem()).contains("fk on post_0003");
        assertThat(damaged.findings()).allMatch(finding -> !finding.remedy().isBlank());
        assertThat(damaged.findings().get(0).severity()).isEqualTo(Severity.CRITICAL);
    }

    @Test
    void inspect_oneBusyAuthor_findsSizeAndSkew() {
        TestDatabase database = Servers.database();
        Instance instance = start(application(database).with("tiered.inspection.max-table-rows", 1000));
        instance.get(Posts.class).saveAll(posts(1500, i -> i < 1400 ? 7 : i));
        String busy = new TableName("post_by_author", Routing.shardOf(7L, 4), MONTH).toString();
        database.tables("post_by_author").forEach(table -> database.sql().execute("ANALYZE TABLE " + table));

        InspectionReport report = inspect(instance);

        assertThat(only(report, "table-size").problem()).contains(busy, "the limit of 1,000");
        assertThat(only(report, "table-size").remedy()).contains("Reshard");
        assertThat(only(report, "skew").problem()).startsWith(busy);
        assertThat(only(report, "skew").remedy()).contains("SELECT `author`, COUNT(*) FROM `" + busy);
    }

    @Test
    void inspect_changesByHand_findsMismatchesAndDuplicatesUntilMended() {
        TestDatabase database = Servers.database();
        Instance instance = start(application(database));
        // The first pass over a new index would mend the damage.
        eventually()
                .until(() -> database.sql()
                        .queryForList("SELECT name FROM tiered_setting", String.class)
                        .containsAll(List.of("pass-done:account_unique_handle", "pass-done:post_by_author")));
        List<Post> posts = instance.get(Posts.class).saveAll(posts(20, i -> i));
        instance.get(Accounts.class)
                .saveAll(List.of(account("a", "secret-handle"), account("b", "bob"), account("c", "cy")));
        long moved = posts.get(0).id();
        long deleted = posts.get(1).id();
        database.sql()
                .update("UPDATE " + database.tableHolding("post", moved) + " SET author = 99 WHERE id = ?", moved);
        database.sql().update("DELETE FROM " + database.tableHolding("post", deleted) + " WHERE id = ?", deleted);
        database.sql()
                .update("UPDATE " + database.tableHolding("account", "b")
                        + " SET handle = 'secret-handle' WHERE id = 'b'");
        database.sql().update("DELETE FROM tiered_period WHERE family = 'post' AND period = ?", NEXT_MONTH);

        InspectionReport report = inspect(instance);
        assertThat(of(report, "index-mismatch"))
                .map(Finding::subject)
                .containsExactly("account_unique_handle", "post_by_author");
        assertThat(of(report, "index-mismatch").get(1).problem()).contains("2 of 20", "" + moved, "" + deleted);
        assertThat(only(report, "future-tables").problem()).contains("" + NEXT_MONTH);

        of(report, "index-mismatch").forEach(finding -> operations(instance).rebuildIndex(finding.subject()));
        InspectionReport mended = eventually()
                .until(
                        () -> inspect(instance),
                        later -> of(later, "index-mismatch").isEmpty());
        assertThat(only(mended, "unique-duplicates").subject()).isEqualTo("account.handle");
        assertThat(only(mended, "unique-duplicates").problem()).contains("[a, b]");
        assertThat(report.toString() + mended).doesNotContain("secret-handle");

        // Its claim stays behind, and counts for nothing.
        database.sql().update("DELETE FROM " + database.tableHolding("account", "b") + " WHERE id = 'b'");
        assertThat(of(inspect(instance), "unique-duplicates")).isEmpty();
        assertThatThrownBy(() -> operations(instance).rebuildIndex("post"))
                .hasMessageContaining("Use one of [account_unique_handle, post_by_author]");
    }

    @Test
    void inspect_serversInTrouble_reportsEachAndGoesOn() {
        TestDatabase database = Servers.database();
        TcpProxy proxy = closer.add(TcpProxy.to(database.port()));
        LocalServer cache = closer.add(Servers.newRedis());
        LocalServer durable = closer.add(Servers.newRedis());
        Instance instance = start(Instance.of(Posts.class, LikesRepository.class)
                .withoutDatabus()
                .database("a", database)
                .database("b", Servers.database().via(proxy.port()))
                // It is no replica at all, so it never shows a heartbeat.
                .with("tiered.databases.a.replicas", Servers.database().url())
                .with("spring.data.redis.port", cache.port())
                .with("tiered.counters.redis.url", "redis://127.0.0.1:" + durable.port()));
        Stream.of(cache, durable)
                .forEach(server -> RedisAdmin.on(server, redis -> redis.configSet("maxmemory", "100kb")));
        RedisAdmin.on(durable, redis -> redis.configSet("appendonly", "no"));

        InspectionReport full = eventually()
                .until(
                        () -> inspect(instance),
                        report -> !of(report, "redis-settings").isEmpty());
        assertThat(of(full, "redis-memory"))
                .map(Finding::severity)
                .containsExactly(Severity.CRITICAL, Severity.WARNING);
        assertThat(only(full, "redis-settings").problem()).contains("appendonly");
        assertThat(only(full, "replica-lag").subject()).isEqualTo("replica 1 of a");

        cache.kill();
        proxy.refuse();
        database.sql().execute("DROP TABLE post_0000_" + MONTH);

        InspectionReport down = inspect(instance);
        assertThat(only(down, "database-down").subject()).isEqualTo("b");
        assertThat(only(down, "redis-down").severity()).isEqualTo(Severity.WARNING);
        assertThat(only(down, "schema-drift").problem()).contains("missing", "on 'a'");
        assertThat(of(down, "incomplete")).isEmpty();
    }

    @Test
    void inspect_shortBinlogThenNoCatalog_stillReports() {
        TestDatabase database = Servers.database();
        TcpProxy proxy = closer.add(TcpProxy.to(database.port()));
        Instance instance = closer.add(
                Instance.on(database.via(proxy.port()), Accounts.class).startProven());
        JdbcTemplate sql = database.sql();
        long retention = sql.queryForObject("SELECT @@binlog_expire_logs_seconds", Long.class);
        try {
            sql.execute("SET GLOBAL binlog_expire_logs_seconds = 7200, GLOBAL binlog_row_image = 'NOBLOB'");
            InspectionReport report = inspect(instance);
            assertThat(only(report, "binlog-retention").problem()).contains("7,200 s");
            assertThat(only(report, "binlog-settings").remedy()).contains("binlog_row_image='FULL'");
        } finally {
            sql.execute("SET GLOBAL binlog_expire_logs_seconds = " + retention + ", GLOBAL binlog_row_image = 'FULL'");
        }

        proxy.refuse();
        assertThat(only(inspect(instance), "database-down").severity()).isEqualTo(Severity.CRITICAL);
        proxy.restore();
    }

    @Test
    void schedule_twoReleases_runsOnceAndShowsOnBoth() {
        TestDatabase database = Servers.database();
        Instance old = start(application(database).with("tiered.inspection.interval", "1s"));
        Instance later = start(Instance.on(database, PostsWithoutIndex.class)
                .withoutDatabus()
                .with("tiered.inspection.interval", "0"));

        InspectionReport scheduled = eventually()
                .until(operations(later)::latestInspection, Optional::isPresent)
                .orElseThrow();
        assertThat(scheduled.tables()).isPositive();
        assertThat(of(inspect(later), "index-undeclared")).isEmpty();

        // While another has the lease, it does not run however overdue it is.
        eventually()
                .until(() -> database.sql()
                                .update(
                                        "UPDATE tiered_lease SET holder = 'other', expires = '2999-01-01' WHERE name = 'inspection' AND holder = ''")
                        == 1);
        Instant last = operations(old).latestInspection().orElseThrow().time();
        eventually()
                .during(Duration.ofMillis(2500))
                .until(() ->
                        operations(old).latestInspection().orElseThrow().time().equals(last));

        old.close();

        assertThat(of(inspect(later), "index-undeclared"))
                .map(Finding::subject)
                .containsExactly("account_unique_handle", "post_by_author");

        database.sql().update("UPDATE tiered_setting SET value = ? WHERE name = 'inspection'", """
                {"format":1,"time":"2999-01-02T03:04:05.678Z","millis":12,"tables":34,"findings":[
                {"severity":"WARNING","check":"skew","subject":"post","problem":"p","remedy":"r"}]}""");
        assertThat(operations(later).latestInspection())
                .contains(new InspectionReport(
                        1,
                        Instant.parse("2999-01-02T03:04:05.678Z"),
                        12,
                        34,
                        List.of(new Finding(Severity.WARNING, "skew", "post", "p", "r"))));
    }

    private static Instance.Builder application(TestDatabase database) {
        return Instance.on(database, Posts.class, Accounts.class).withoutDatabus();
    }

    /** Waits for what an instance does in the background when it starts. */
    private Instance start(Instance.Builder application) {
        Instance instance = closer.add(application.start());
        eventually()
                .until(() -> inspect(instance).findings().stream()
                        .noneMatch(finding -> finding.check().matches("future-tables|redis-down")));
        return instance;
    }

    private static List<Post> posts(int count, IntFunction<Integer> author) {
        return IntStream.range(0, count)
                .mapToObj(i -> new Post(null, author.apply(i), true, 0, "text"))
                .toList();
    }

    private static Account account(String id, String handle) {
        return new Account(id, handle, null, null, null);
    }

    private static TieredOperations operations(Instance instance) {
        return instance.get(TieredOperations.class);
    }

    private static InspectionReport inspect(Instance instance) {
        return operations(instance).inspect();
    }

    private static List<Finding> of(InspectionReport report, String check) {
        return report.findings().stream()
                .filter(finding -> finding.check().equals(check))
                .toList();
    }

    private static Finding only(InspectionReport report, String check) {
        assertThat(of(report, check)).as("%s in %s", check, report).hasSize(1);
        return of(report, check).get(0);
    }
}
