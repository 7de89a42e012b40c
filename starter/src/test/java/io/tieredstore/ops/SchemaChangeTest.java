package io.tieredstore.ops;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.Storage;
import io.tieredstore.ops.move.ColumnTypes;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.TestDatabase;
import io.tieredstore.testing.Threads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.data.annotation.Id;

/** Releases whose entities differ, and accounts that may not change tables. */
class SchemaChangeTest {

    @Sharded(name = "wide", shards = 1024)
    record Wide(@Id Long id, String text) {}

    @Sharded(name = "wide", shards = 1024)
    record Wider(@Id Long id, String text, int likes) {}

    @Sharded(name = "item", shards = 1, period = ShardPeriod.MONTH)
    @IndexContent(owner = "shop", index = "stock")
    record Item(@Id Long id, long shop, int stock, String note) {}

    @Sharded(name = "item", shards = 1, period = ShardPeriod.MONTH)
    @IndexContent(owner = "shop", index = "stock")
    record LargeItem(@Id Long id, long shop, long stock, String note) {}

    @Sharded(name = "item", shards = 1, period = ShardPeriod.MONTH)
    @IndexContent(owner = "shop", index = "stock")
    record TaggedItem(@Id Long id, long shop, int stock, String note, String tag) {}

    @Sharded(name = "item", shards = 3, period = ShardPeriod.MONTH)
    @IndexContent(owner = "shop", index = "stock")
    record SpreadItem(@Id Long id, long shop, int stock, String note) {}

    interface Wides extends TieredRepository<Wide, Long> {}

    interface Widers extends TieredRepository<Wider, Long> {}

    interface Items extends TieredRepository<Item, Long> {
        List<Long> findIdsByShop(long shop);
    }

    interface LargeItems extends TieredRepository<LargeItem, Long> {}

    interface TaggedItems extends TieredRepository<TaggedItem, Long> {}

    interface SpreadItems extends TieredRepository<SpreadItem, Long> {}

    private final TestDatabase database = Servers.database();

    @Test
    void newField_on1024TablesUnderLoadAndBehindALongTransaction_failsAndStallsNoCall() {
        try (Instance old = Instance.on(database, Wides.class).startProven();
                TcpProxy proxy = TcpProxy.to(database.port())) {
            Wides rows = old.get(Wides.class);
            var starting = new AtomicReference<CompletableFuture<Instance>>();
            try (var load = new Load(3, (thread, i) -> {
                var row = new Wide(thread == 0 ? 1L : 10L * i + thread + 2, "call " + i);
                rows.save(row);
                assertThat(rows.findById(row.id())).contains(row);
            })) {
                String busy = old.get(TieredOperations.class).locate("wide", 1).table();
                Blog.whileInUse(database, busy, () -> {
                    TcpProxy.Count tries = proxy.count("ALTER TABLE `" + busy + "`");
                    starting.set(Threads.start(() -> Instance.on(database.via(proxy.port()), Widers.class)
                            .start()));
                    eventually().atMost(Duration.ofSeconds(55)).until(() -> tries.get() >= 3);
                });
                try (Instance newer = starting.get().join()) {
                    newer.get(Widers.class).save(new Wider(0L, "new", 7));
                    assertThat(rows.findById(0L)).contains(new Wide(0L, "new"));
                }
                System.out.println(
                        "Calls while a column was added: " + load.calls() + ", the longest " + load.longestCall());
                assertThat(load.longestCall()).isLessThan(Duration.ofMillis(900));
            }
            assertThat(database.sql()
                            .queryForObject(
                                    "SELECT COUNT(*) FROM information_schema.columns WHERE table_schema = DATABASE() AND column_name = 'likes'",
                                    Long.class))
                    .isEqualTo(1024);
            assertThat(old.get(TieredOperations.class).auditTrail(1).get(0).action())
                    .isEqualTo("Added likes to 1024 tables of 'wide'");
        }
        // They would slow down every later test that lists this server's tables.
        database.sql().execute("DROP DATABASE " + database.name());
    }

    @Test
    void changedType_becomesAPlan_andAfterApprovalBothReleasesRun() {
        try (Instance old = Instance.on(database, Items.class).startProven()) {
            TieredOperations operations = old.get(TieredOperations.class);
            Item item = old.get(Items.class).save(new Item(null, 1, 70_000, "kept"));

            assertThat(Instance.on(database, LargeItems.class).refusal())
                    .hasMessageContainingAll("item.stock is stored as INT", "Approve the jobs [1]");
            assertThat(operations.job(1).state()).isEqualTo(Job.State.PROPOSED);
            assertThat(operations.job(1).task()).isEqualTo(new Task.ChangeColumn("item", "stock", "BIGINT"));
            Blog.awaitDone(operations, operations.approve(1));

            try (Instance newer =
                    Instance.on(database, LargeItems.class).withoutDatabus().start()) {
                LargeItems large = newer.get(LargeItems.class);
                assertThat(large.findById(item.id())).contains(new LargeItem(item.id(), 1, 70_000, "kept"));
                large.save(new LargeItem(null, 2, Long.MAX_VALUE, null));
            }
            Instance.on(database, Items.class).withoutDatabus().start().close();
            eventually().until(() -> old.get(Items.class).findIdsByShop(2).size() == 1);

            Job narrowing = Blog.awaitEnd(
                    operations,
                    operations.approve(operations
                            .start(new Task.ChangeColumn("item", "stock", "SMALLINT"))
                            .id()));
            assertThat(narrowing.state()).isEqualTo(Job.State.FAILED);
            assertThat(narrowing.message()).contains("do not fit SMALLINT");
            assertThat(old.get(Items.class).findById(item.id())).contains(item);
            assertThatThrownBy(() -> operations.start(new Task.ChangeColumn("item", "stock", "INT; DROP TABLE x")))
                    .hasMessageContaining("cannot become");
        }
    }

    @Test
    void removedField_keepsItsColumnUntilNoReleaseHasItAndSomebodyApproves() {
        var drop = new Task.DropColumn("item", "tag");
        long id;
        try (Instance old = Instance.on(database, TaggedItems.class)
                        .withoutDatabus()
                        .start();
                Instance newer = Instance.on(database, Items.class).start()) {
            id = old.get(TaggedItems.class)
                    .save(new TaggedItem(null, 1, 2, "note", "tag"))
                    .id();
            assertThatThrownBy(() -> newer.get(TieredOperations.class).start(drop))
                    .hasMessageContaining("in use by a running instance");
        }
        try (Instance newer = Instance.on(database, Items.class).start()) {
            TieredOperations operations = newer.get(TieredOperations.class);
            Job proposed = eventually()
                    .until(operations::jobs, jobs -> !jobs.isEmpty())
                    .get(0);
            assertThat(proposed.task()).isEqualTo(drop);
            assertThat(proposed.state()).isEqualTo(Job.State.PROPOSED);
            assertThat(operations.locate("item", id).row()).containsEntry("tag", "tag");

            Blog.awaitDone(operations, operations.approve(proposed.id()));

            assertThat(Blog.dump("item", "", database)).containsExactly("[" + id + ", 1, 2, note]");
            assertThat(Blog.scratchTables(database, "moved"))
                    .anySatisfy(
                            table -> assertThat(database.sql().queryForList("SELECT tag FROM " + table, String.class))
                                    .containsExactly("tag"));
        }
    }

    @Test
    void reshard_givesNextMonthTheNewCountAndLeavesThisOne() {
        try (Instance running = Instance.on(database, Items.class).startProven()) {
            TieredOperations operations = running.get(TieredOperations.class);
            Items items = running.get(Items.class);
            Item item = items.save(new Item(null, 1, 2, "now"));
            eventually()
                    .until(() -> database.tables("item").size() == 2
                            && operations.shardMap().get(1).periods().size() == 2);
            boolean nextMonthIsInReach = !YearMonth.now(ZoneOffset.UTC)
                    .equals(YearMonth.from(LocalDate.now(ZoneOffset.UTC).plusDays(2)));

            operations.reshard("item", 3);

            assertThat(operations.shardMap().subList(0, 2)).allSatisfy(map -> {
                assertThat(map.shards()).isEqualTo(3);
                assertThat(map.periods())
                        .extracting(period -> period.tables().size())
                        .containsExactly(1, nextMonthIsInReach ? 1 : 3);
            });
            Item imported =
                    items.save(new Item(items.newIdAt(Instant.parse("2017-01-05T00:00:00Z")), 1, 2, "new period"));
            assertThat(database.tables("item")).contains("item_0002_201701");
            assertThat(items.findIdsByShop(1)).containsExactlyInAnyOrder(item.id(), imported.id());
            try (Instance next =
                    Instance.on(database, SpreadItems.class).withoutDatabus().start()) {
                assertThat(next.get(SpreadItems.class).findAllById(List.of(item.id(), imported.id())))
                        .hasSize(2);
            }
            assertThatThrownBy(() -> operations.reshard("item", 5000)).hasMessageContaining("Use 1 to 4096");
        }
    }

    @Test
    void typeChangedByHandAndBack_stopsTheDatabusForNoEntity() {
        try (Instance running = Instance.on(database, Items.class).startProven()) {
            Items items = running.get(Items.class);
            long id = items.save(new Item(null, 1, 2, "before")).id();
            String table = database.tableHolding("item", id);
            database.sql().execute("ALTER TABLE " + table + " MODIFY stock VARCHAR(40)");
            database.sql().update("UPDATE " + table + " SET stock = '3'");
            database.sql().execute("ALTER TABLE " + table + " MODIFY stock INT DEFAULT 0");
            database.sql().update("UPDATE " + table + " SET shop = 5");

            eventually()
                    .atMost(Duration.ofSeconds(15))
                    .until(() ->
                            items.findIdsByShop(5).equals(List.of(id)) && running.measure("tiered.databus.lag") < 1);
        }
    }

    @Test
    void decimal_getsOnlyALargerScale() {
        var price = new ColumnDefinition("price", "DECIMAL(65,4)", Storage.DECIMAL, null);

        assertThat(ColumnTypes.canChange(price, "DECIMAL(65,6)")).isTrue();
        assertThat(ColumnTypes.canChange(price, "DECIMAL(65,2)")).isFalse();
    }

    @Test
    void capacity_isTheFewestShardsUnder30MillionRows() {
        assertThat(Capacity.plan(5_000_000_000L, ShardPeriod.MONTH, 1)).isEqualTo(new Capacity(16, 26_541_096));
        assertThat(Capacity.plan(30_000_000, ShardPeriod.YEAR, 9).shards()).isEqualTo(2);
        assertThat(Capacity.plan(20_000_000, ShardPeriod.NONE, 5)).isEqualTo(new Capacity(4, 25_000_000));
        assertThatThrownBy(() -> Capacity.plan(Long.MAX_VALUE, ShardPeriod.DAY, 1))
                .hasMessageContaining("more than 4096 shards");
    }

    @Test
    void validate_onAnAccountWithoutDdl_exportsWhatIsMissingAndRunsOnceThatIsThere(@TempDir Path folder)
            throws IOException {
        String user = "no_ddl_" + database.name();
        database.sql().execute("CREATE USER " + user + " IDENTIFIED BY 'secret'");
        database.sql().execute("GRANT SELECT, INSERT, UPDATE, DELETE ON " + database.name() + ".* TO " + user);
        database.sql().execute("GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + user);
        Function<Class<?>, Instance.Builder> release = repository -> Instance.on(database, repository)
                .with("spring.datasource.username", user)
                .with("spring.datasource.password", "secret")
                .with("tiered.ddl", "validate")
                .with("tiered.ddl-folder", folder);
        Path script = folder.resolve("default.sql");

        assertThat(release.apply(Items.class).refusal())
                .hasMessageContainingAll("missing in [default]", script.toString());
        assertThat(Files.readString(script))
                .contains("`item_by_shop_0000_%tY%<tm`"
                        .formatted(YearMonth.now(ZoneOffset.UTC).plusMonths(11)));
        run(Files.readString(script));

        try (Instance running = release.apply(Items.class).startProven()) {
            Items items = running.get(Items.class);
            long id = items.save(new Item(null, 1, 2, "now")).id();
            Instant past = Instant.parse("2016-02-03T00:00:00Z");
            var imported = new Item(items.newIdAt(past), 1, 2, "past");
            assertThatThrownBy(() -> items.save(imported)).hasMessageContainingAll("201602", "missingSql()");
            run(running.get(TieredOperations.class).missingSql(past, past).get("default"));
            items.save(imported);
            assertThat(items.findIdsByShop(1)).containsExactlyInAnyOrder(id, imported.id());
            assertThat(running.get(TieredOperations.class).missingSql(past, past))
                    .isEmpty();

            release.apply(TaggedItems.class).refusal();
            assertThat(Files.readAllLines(script))
                    .hasSizeGreaterThan(12)
                    .allMatch(line -> line.matches("ALTER TABLE `item_0000_\\d+` ADD COLUMN `tag` MEDIUMTEXT;"));
            run(Files.readString(script));
            try (Instance newer = release.apply(TaggedItems.class).start()) {
                assertThat(newer.get(TaggedItems.class)
                                .save(new TaggedItem(id, 1, 2, "now", "t"))
                                .tag())
                        .isEqualTo("t");
            }
        }
    }

    private void run(String script) {
        database.inOneSession(sql -> script.lines().forEach(sql::execute));
    }
}
