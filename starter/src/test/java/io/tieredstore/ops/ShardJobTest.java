package io.tieredstore.ops;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.annotation.Adopted;
import io.tieredstore.annotation.Column;
import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.OnChange;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.annotation.Unique;
import io.tieredstore.listener.Change;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TestDatabase;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.data.annotation.Id;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.GeneratedKeyHolder;

/** An adopted table moves into shards while the library and other code write to it. */
class ShardJobTest {

    @Adopted(table = "Orders")
    @IndexContent(owner = "customer")
    record Order(
            @Id @Column("OrderID") Long id,
            @Column("CustNo") long customer,
            @Unique String code,
            String note,
            BigDecimal total,
            Double weight,
            Boolean paid,
            LocalDateTime made,
            Instant touched) {
        static Order of(Long id, long customer, String code, String note) {
            return new Order(id, customer, code, note, null, null, false, null, null);
        }
    }

    interface Orders extends TieredRepository<Order, Long> {
        Optional<Order> findByCode(String code);

        long countByCustomer(long customer);
    }

    @Sharded(name = "order", shards = 4)
    @IndexContent(owner = "customer")
    record ShardedOrder(
            @Id @Column("OrderID") Long id,
            @Column("CustNo") long customer,
            @Unique String code,
            String note,
            BigDecimal total,
            Double weight,
            Boolean paid,
            LocalDateTime made,
            Instant touched) {}

    interface ShardedOrders extends TieredRepository<ShardedOrder, Long> {
        Optional<ShardedOrder> findByCode(String code);
    }

    @Adopted(table = "tags")
    record Tag(@Id String name, @Unique String url) {}

    interface Tags extends TieredRepository<Tag, String> {}

    @Adopted(table = "things")
    record Thing(@Id Long id, String label) {}

    interface Things extends TieredRepository<Thing, Long> {}

    static class Watcher {
        static final Map<Long, String> NOTES = new ConcurrentHashMap<>();
        static final AtomicInteger GAPS = new AtomicInteger();

        @OnChange
        public void on(List<Change<Order>> changes) {
            for (Change<Order> change : changes) {
                if (change.kind() == Change.Kind.GAP) {
                    GAPS.incrementAndGet();
                } else if (change.after() == null) {
                    NOTES.put(change.before().id(), "deleted");
                } else {
                    NOTES.put(change.after().id(), change.after().note());
                }
            }
        }
    }

    private static final int OLD_ROWS = 4000;
    private static final int WRITERS = 2;

    @Test
    void shard_underBothKindsOfWriterAndWithItsRunnerStopped_losesNothing() {
        TestDatabase database = Servers.database();
        TestDatabase second = Servers.database();
        JdbcTemplate sql = database.sql();
        createOrders(sql);
        Instance.Builder release =
                Instance.of(Orders.class).database("a", database).database("b", second);
        Map<Long, String> notes = new ConcurrentHashMap<>();
        var oldCodeRefused = new AtomicBoolean();
        try (Instance runner = release.startProven()) {
            TieredOperations first = runner.get(TieredOperations.class);
            Job job = first.start(new Task.Shard("order", 4, List.of("a", "b")), 100);
            assertThat(job.state()).isEqualTo(Job.State.PROPOSED);
            assertThat(String.join("\n", job.plan().steps()))
                    .contains("must be a BIGINT", "no longer fills in touched", "compare code exactly");
            first.approve(job.id());
            eventually().until(() -> first.job(job.id()).rowsDone() > 0);

            try (Instance survivor = Instance.of(Orders.class)
                    .database("a", database)
                    .database("b", second)
                    .withBeans(Watcher.class)
                    .startProven()) {
                Orders orders = survivor.get(Orders.class);
                TieredOperations operations = survivor.get(TieredOperations.class);
                List<Order> untouched = orders.findAllById(
                        LongStream.rangeClosed(1001, OLD_ROWS).boxed().toList());
                // The indexes must be complete at the switch even if the Databus is far behind.
                sql.update(
                        "UPDATE tiered_lease SET holder = 'stuck', expires = '2999-01-01' WHERE name LIKE 'databus:%'");
                try (Load library = new Load(WRITERS, (thread, i) -> writeByRepository(orders, thread, i, notes));
                        Load oldCode = new Load(1, (thread, i) -> writeBySql(sql, i, notes, oldCodeRefused))) {
                    assertThat(operations.job(job.id()).rowsDone()).isBetween(1L, OLD_ROWS / 2L);
                    runner.close();
                    operations.throttle(job.id(), 100_000);
                    assertThat(Blog.awaitDone(operations, job).message())
                            .contains("checksums matched", "_tiered_moved_order");
                    long calls = library.calls();
                    eventually().until(() -> oldCodeRefused.get() && library.calls() > calls + 20);
                    System.out.println("Longest calls during the move: " + library.longestCall() + " and "
                            + oldCode.longestCall());
                }

                assertThat(operations.auditTrail(50))
                        .map(entry -> entry.action())
                        .contains("Resumed job " + job.id());
                assertThat(database.tables("order")).containsExactly("order_0000", "order_0002");
                assertThat(second.tables("order")).containsExactly("order_0001", "order_0003");
                Map<Long, Order> all = orders.scan().collect(Collectors.toMap(Order::id, order -> order));
                assertThat(untouched)
                        .hasSize(OLD_ROWS - 1000)
                        .allSatisfy(order -> assertThat(all.get(order.id())).isEqualTo(order));
                notes.forEach((id, note) -> assertThat(
                                orders.findById(id).map(Order::note).orElse("deleted"))
                        .as("order " + id)
                        .isEqualTo(note));
                assertThat(all.keySet().stream().filter(id -> id > OLD_ROWS))
                        .allMatch(notes::containsKey)
                        .anyMatch(id -> id > Integer.MAX_VALUE);
                all.values().stream()
                        .filter(order -> order.id() > OLD_ROWS - 10)
                        .forEach(order ->
                                assertThat(orders.findByCode(order.code())).contains(order));
                sql.execute("CREATE TABLE IF NOT EXISTS `order_2019` (OrderID INT PRIMARY KEY, note TEXT)");
                sql.update("INSERT INTO order_2019 VALUES (2000, 'archived')");
                orders.save(Order.of(1L, 0, "c1", "last"));
                notes.put(1L, "last");
                sql.update("UPDATE tiered_lease SET expires = '2000-01-01' WHERE holder = 'stuck'");
                eventually().untilAsserted(() -> assertThat(Watcher.NOTES).isEqualTo(notes));
                assertThat(Watcher.GAPS).hasValue(0);
                eventually()
                        .untilAsserted(() -> assertThat(LongStream.range(0, 10)
                                        .map(orders::countByCustomer)
                                        .sum())
                                .isEqualTo(all.size()));
                assertThatThrownBy(() -> orders.save(Order.of(null, 1, "c2000", "")))
                        .isInstanceOf(DuplicateKeyException.class);

                assertThat(operations.dropped()).isEmpty();
                assertThat(sql.queryForObject(
                                "SELECT COUNT(*) FROM _tiered_moved_order WHERE OrderID BETWEEN 1001 AND ?",
                                Long.class,
                                OLD_ROWS))
                        .isEqualTo(OLD_ROWS - 1000);
            }
        }

        Instance.Builder nextRelease = Instance.of(ShardedOrders.class)
                .database("a", database)
                .database("b", second)
                .withoutDatabus();
        try (Instance next = nextRelease.start()) {
            assertThat(next.get(ShardedOrders.class).findByCode("c2000"))
                    .map(ShardedOrder::id)
                    .contains(2000L);
        }
        release.withoutDatabus().start().close();
        sql.execute("CREATE TABLE Orders (id INT)");
        assertThat(release.refusal().problem()).contains("has made the table Orders again");
        assertThat(nextRelease.refusal().problem()).contains("has made the table Orders again");
    }

    private static void createOrders(JdbcTemplate sql) {
        sql.execute("""
                CREATE TABLE Orders (OrderID INT UNSIGNED AUTO_INCREMENT PRIMARY KEY, CustNo INT(8) ZEROFILL NOT NULL,
                  code CHAR(20) UNIQUE, note VARCHAR(40) CHARSET gbk, total DECIMAL(8,2), weight FLOAT, paid BIT(1), made DATETIME,
                  touched TIMESTAMP(3) NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), KEY (CustNo)) CHARSET=latin1""");
        sql.update(IntStream.rangeClosed(1, OLD_ROWS)
                .mapToObj(i -> "(%d, %d, 'c%d', '订单 %d', %d / 8, %d / 7, %d, '2011-02-03 04:05:06')"
                        .formatted(i, i % 10, i, i, i, i, i % 2))
                .collect(Collectors.joining(
                        ",",
                        "INSERT INTO Orders (OrderID, CustNo, code, note, total, weight, paid, made) VALUES ",
                        "")));
    }

    // Each writer has old rows of its own, so its last acknowledged note must be the row's.
    private static void writeByRepository(Orders orders, int thread, int i, Map<Long, String> notes) {
        Order added = orders.save(Order.of(null, i % 10, "r" + thread + "-" + i, "new"));
        assertThat(notes.put(added.id(), "new")).isNull();
        long id = 1 + 100L * thread + i % 100;
        orders.save(Order.of(id, i % 10, "c" + id, "saved " + i));
        notes.put(id, "saved " + i);
        assertThat(orders.findById(id)).map(Order::note).contains("saved " + i);
    }

    private static void writeBySql(JdbcTemplate sql, int i, Map<Long, String> notes, AtomicBoolean refused) {
        try {
            long id = 501L + i % 100;
            sql.update("UPDATE Orders SET note = ?, CustNo = ? WHERE OrderID = ?", "sql " + i, i % 7, id);
            notes.put(id, "sql " + i);
            sql.update("DELETE FROM Orders WHERE OrderID = ?", 601 + i % 400);
            notes.put(601L + i % 400, "deleted");
            var key = new GeneratedKeyHolder();
            JdbcClient.create(sql)
                    .sql("INSERT INTO Orders (CustNo, code, note) VALUES (1, ?, 'old')")
                    .param("s" + i)
                    .update(key);
            assertThat(notes.put(key.getKey().longValue(), "old")).isNull();
        } catch (BadSqlGrammarException noSuchTable) {
            refused.set(true);
        }
    }

    @Test
    void shard_thatWouldLoseSomething_isRefusedAndACancelledOneLeavesTheTable() {
        TestDatabase database = Servers.database();
        JdbcTemplate sql = database.sql();
        sql.execute("CREATE TABLE tags (name VARCHAR(9) PRIMARY KEY, url VARCHAR(300) UNIQUE)");
        sql.execute("CREATE TABLE things (id BIGINT PRIMARY KEY, label VARCHAR(9))");
        sql.update("INSERT INTO things VALUES (1, 'a'), (2, 'b'), (3, 'c')");
        sql.update("INSERT INTO tags VALUES ('Bob', REPEAT('x', 256)), ('al', 'a'), ('Émile', NULL)");
        try (Instance app = Instance.on(database, Tags.class, Things.class).startProven()) {
            TieredOperations operations = app.get(TieredOperations.class);
            Task things = Task.Shard.of("thing", 2);
            List.of(
                            List.of(
                                    "ALTER TABLE things ADD secret INT",
                                    "secret, which a copy would lose",
                                    "ALTER TABLE things DROP secret"),
                            List.of(
                                    "ALTER TABLE things ADD UNIQUE u (label)",
                                    "Put @Unique on its field",
                                    "ALTER TABLE things DROP KEY u"),
                            List.of(
                                    "CREATE TRIGGER t BEFORE INSERT ON things FOR EACH ROW SET NEW.label = ''",
                                    "has a trigger (t)",
                                    "DROP TRIGGER t"),
                            List.of(
                                    "CREATE TABLE parts (thing BIGINT, FOREIGN KEY (thing) REFERENCES things (id))",
                                    "foreign key to it from parts",
                                    "DROP TABLE parts"),
                            List.of(
                                    "INSERT INTO things VALUES (9000000000000000000, '')",
                                    "a new row could be given too",
                                    "DELETE FROM things WHERE id > 3"))
                    .forEach(obstacle -> {
                        sql.execute(obstacle.get(0));
                        assertThatThrownBy(() -> operations.start(things)).hasMessageContaining(obstacle.get(1));
                        sql.execute(obstacle.get(2));
                    });
            assertThatThrownBy(() -> operations.start(Task.Shard.of("tag", 2)))
                    .hasMessageContaining("shards go by the exact text");

            Job slow = operations.approve(operations.start(things, 1).id());
            eventually().until(() -> !Blog.scratchTables(database, "copy").isEmpty());
            assertThat(Blog.awaitEnd(operations, operations.cancel(slow.id())).state())
                    .isEqualTo(Job.State.CANCELLED);
            assertThat(Blog.scratchTables(database, "")).isEmpty();
            app.get(Things.class).save(new Thing(4L, "d"));
            assertThat(sql.queryForList("SELECT label FROM things", String.class))
                    .containsExactly("a", "b", "c", "d");

            sql.execute("ALTER TABLE tags CONVERT TO CHARSET utf8mb4 COLLATE "
                    + (Servers.has("MYSQLD") ? "utf8mb4_0900_bin" : "utf8mb4_nopad_bin"));
            Job tooLong =
                    operations.approve(operations.start(Task.Shard.of("tag", 2)).id());
            assertThat(Blog.awaitEnd(operations, tooLong).message())
                    .contains("'Bob' of tags has more than 255 characters in url");
            sql.update("UPDATE tags SET url = 'b' WHERE name = 'Bob'");
            Blog.carryOut(operations, Task.Shard.of("tag", 2));
            assertThat(app.get(Tags.class).findAllById(List.of("Bob", "bob", "al", "Émile")))
                    .map(Tag::name)
                    .containsExactly("Bob", "al", "Émile");

            Job overtaken = operations.approve(operations.start(things, 1).id());
            eventually().until(() -> !Blog.scratchTables(database, "copy").isEmpty());
            sql.execute("CREATE TRIGGER late BEFORE INSERT ON things FOR EACH ROW SET NEW.label = ''");
            operations.throttle(overtaken.id(), 100_000);
            assertThat(Blog.awaitEnd(operations, overtaken).message()).contains("has a trigger (late)");
            sql.execute("DROP TRIGGER late");

            sql.update("INSERT INTO things VALUES (1000000000000000000, 'e')");
            Blog.carryOut(operations, things);
            assertThatThrownBy(() -> app.get(Things.class).newIdAt(Instant.parse("2005-01-01T00:00:00Z")))
                    .hasMessageContaining("had in its adopted table");
            assertThat(app.get(Things.class).newIdAt(Instant.parse("2020-01-01T00:00:00Z")))
                    .isGreaterThan(1_000_000_000_000_000_000L);
            assertThatThrownBy(() -> operations.start(Task.Shard.of("tag", 4)))
                    .hasMessageContaining("is in no adopted table");
        }
    }
}
