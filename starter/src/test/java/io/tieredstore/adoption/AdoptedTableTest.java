package io.tieredstore.adoption;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.tieredstore.annotation.Adopted;
import io.tieredstore.annotation.Column;
import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.OnChange;
import io.tieredstore.annotation.Unique;
import io.tieredstore.listener.Change;
import io.tieredstore.ops.EntityMap;
import io.tieredstore.ops.Task;
import io.tieredstore.ops.TieredOperations;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TestDatabase;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.Version;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.Window;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** Tables that other code has made and goes on writing to. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class AdoptedTableTest {

    enum State {
        NEW,
        PAID
    }

    @Adopted(table = "Orders", name = "purchase")
    @IndexContent(
            owner = "customer",
            index = {"state", "touched"})
    record Order(
            @Id @Column("OrderID") Long id,
            @Column("custno") long customer,
            @Unique String code,
            State state,
            BigDecimal total,
            Instant touched,
            @Version Integer version) {
        static Order of(long customer, String code) {
            return new Order(null, customer, code, null, BigDecimal.ONE, null, null);
        }

        Order in(State next) {
            return new Order(id, customer, code, next, total, touched, version);
        }
    }

    interface Orders extends TieredRepository<Order, Long> {
        Optional<Order> findByCode(String code);

        Window<Order> findByCustomerOrderByIdDesc(long customer, ScrollPosition position, Limit limit);

        List<Long> findIdsByCustomerAndTouchedAfter(long customer, Instant time);

        long countByCustomer(long customer);

        long deleteByCustomerAndState(long customer, State state);
    }

    @Adopted(table = "members")
    record Member(@Id String name, int points) {}

    interface Members extends TieredRepository<Member, String> {}

    @Adopted(table = "relics")
    record Relic(
            @Id Long id,
            boolean tiny,
            Boolean bit,
            LocalDateTime made,
            Instant seen,
            LocalDate day,
            LocalTime hour,
            BigDecimal price,
            Double weight,
            String code,
            String western,
            String chinese,
            String note,
            Long big,
            Integer twice) {}

    interface Relics extends TieredRepository<Relic, Long> {}

    @Adopted(table = "notes_2024")
    record Note(@Id Long id, String text) {}

    interface Notes extends TieredRepository<Note, Long> {}

    @Adopted(table = "late")
    record Late(@Id Long id, String text) {}

    interface Lates extends TieredRepository<Late, Long> {}

    static class Watcher {
        final List<Change<Relic>> changes = new CopyOnWriteArrayList<>();

        @OnChange
        public void on(Change<Relic> change) {
            changes.add(change);
        }
    }

    private static final List<String> TABLES = List.of("Orders", "members", "relics");

    private TestDatabase database;
    private JdbcTemplate sql;
    private Instance app;
    private Orders orders;
    private Members members;
    private List<String> definitions;

    TestDatabase newDatabase() {
        return Servers.database();
    }

    @BeforeAll
    void start() {
        database = newDatabase();
        sql = database.sql();
        sql.execute("""
                CREATE TABLE Orders (OrderID INT UNSIGNED AUTO_INCREMENT PRIMARY KEY, CustNo INT NOT NULL,
                  code VARCHAR(20) UNIQUE, state ENUM('NEW', 'PAID') NOT NULL DEFAULT 'NEW', total DECIMAL(8,2),
                  touched TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3), version INT,
                  channel VARCHAR(9) NOT NULL DEFAULT 'shop', KEY (CustNo)) CHARSET=utf8mb3""");
        sql.execute("CREATE TRIGGER shout BEFORE INSERT ON Orders FOR EACH ROW SET NEW.code = UPPER(NEW.code)");
        sql.execute("CREATE TABLE members (name VARCHAR(20) PRIMARY KEY, points INT) CHARSET=latin1");
        sql.execute("""
                CREATE TABLE relics (id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY, tiny TINYINT(1), bit BIT(1), made DATETIME,
                  seen TIMESTAMP NULL, day DATE, hour TIME, price DECIMAL(6,2), weight FLOAT, code CHAR(5),
                  western VARCHAR(9) CHARSET latin1, chinese VARCHAR(9) CHARSET gbk, note TEXT CHARSET utf8mb3,
                  big INT(10) UNSIGNED ZEROFILL, twice INT AS (tiny * 2), place POINT, born YEAR)""");
        sql.execute("CREATE TABLE notes_2024 (id BIGINT PRIMARY KEY, text VARCHAR(20))");
        sql.execute("CREATE TABLE relic_2019 LIKE relics");
        definitions = definitions();
        app = Instance.on(database, Orders.class, Members.class, Relics.class, Notes.class)
                .withBeans(Watcher.class)
                .with("spring.datasource.url", database.url() + "&sessionVariables=time_zone='%2B08:00'")
                .startProven();
        orders = app.get(Orders.class);
        members = app.get(Members.class);
    }

    private List<String> definitions() {
        return TABLES.stream()
                .map(table -> sql.queryForObject("SHOW CREATE TABLE " + table, (row, i) -> row.getString(2))
                        .replaceFirst(" AUTO_INCREMENT=\\d+", ""))
                .toList();
    }

    @AfterAll
    void stop() {
        app.close();
        assertThat(definitions()).isEqualTo(definitions);
    }

    private static void awaitCached(Instance instance, String entity, Runnable read) {
        eventually()
                .until(() -> instance.isProven()
                        && instance.tiersDuring(entity, read).equals(List.of("local")));
    }

    // Well within the ten seconds for which an instance may serve what it has loaded, even if no invalidation comes.
    private static void soon(ThrowingRunnable assertion) {
        eventually().atMost(Duration.ofSeconds(6)).untilAsserted(assertion);
    }

    @Test
    void save_newRows_givesBackWhatTheServerMadeOfThem() {
        List<Order> saved = orders.saveAll(
                List.of(new Order(null, 1, "a1", null, new BigDecimal("1.006"), null, null), Order.of(1, "a2")));

        assertThat(saved)
                .map(Order::id)
                .isEqualTo(sql.queryForList("SELECT OrderID FROM Orders WHERE CustNo = 1 ORDER BY code", Long.class));
        assertThat(saved)
                .extracting(Order::code, Order::state, Order::total, Order::version)
                .containsExactly(
                        tuple("A1", State.NEW, new BigDecimal("1.01"), 0), tuple("A2", State.NEW, BigDecimal.ONE, 0));
        assertThat(saved.get(0).touched()).isBetween(Instant.now().minusSeconds(60), Instant.now());
        assertThat(orders.findAllById(saved.stream().map(Order::id).toList())).isEqualTo(saved);
        assertThat(sql.queryForList("SELECT channel FROM Orders WHERE CustNo = 1", String.class))
                .containsOnly("shop");
    }

    @Test
    void save_rowOfOtherCode_keepsUnmappedColumnsAndChecksTheVersion() {
        sql.update(
                "INSERT INTO Orders (OrderID, CustNo, version, channel, touched) VALUES (4000000, 2, 0, 'phone', '2020-02-02')");
        awaitCached(app, "purchase", () -> orders.findById(4_000_000L));
        Order old = orders.findById(4_000_000L).orElseThrow();

        Order paid = orders.save(old.in(State.PAID));

        assertThat(paid.version()).isEqualTo(1);
        assertThat(paid.touched()).isAfter(old.touched());
        assertThat(orders.findById(old.id())).contains(paid);
        assertThat(sql.queryForObject("SELECT channel FROM Orders WHERE CustNo = 2", String.class))
                .isEqualTo("phone");
        assertThatThrownBy(() -> orders.save(old)).isInstanceOf(OptimisticLockingFailureException.class);
        assertThatThrownBy(() -> orders.delete(old)).isInstanceOf(OptimisticLockingFailureException.class);
        orders.delete(paid);
        assertThat(orders.findById(old.id())).isEmpty();
    }

    @Test
    void save_rowThatOtherCodeLeftWithoutAVersion_updatesIt() {
        sql.update("INSERT INTO Orders (CustNo, code) VALUES (11, 'k1')");
        Order old = orders.findByCode("k1").orElseThrow();

        assertThat(orders.save(old.in(State.PAID)))
                .extracting(Order::id, Order::state, Order::version)
                .containsExactly(old.id(), State.PAID, 2);
    }

    @Test
    void save_sameNewKeyAsAnUncommittedInsert_updatesThatRow() {
        database.inOneSession(session -> {
            session.execute("START TRANSACTION");
            session.update("INSERT INTO members VALUES ('Rival', 1)");
            CompletableFuture<Member> saved = CompletableFuture.supplyAsync(() -> members.save(new Member("rival", 2)));
            eventually()
                    .until(() -> !sql.queryForList(
                                    "SELECT 1 FROM information_schema.processlist WHERE info LIKE '%''rival''%' AND id <> CONNECTION_ID()")
                            .isEmpty());
            session.execute("COMMIT");
            assertThat(saved.join()).isEqualTo(new Member("Rival", 2));
        });
    }

    @Test
    void save_newKeyInATransaction_leavesItsNeighboursFreeAndSeesPastTheSnapshot() {
        app.get(TransactionTemplate.class).executeWithoutResult(status -> {
            members.save(new Member("zy", 1));
            database.inOneSession(other -> {
                other.execute("SET innodb_lock_wait_timeout = 1");
                other.update("INSERT INTO members VALUES ('Zz', 1)");
            });
            assertThat(members.save(new Member("zz", 2))).isEqualTo(new Member("Zz", 2));
        });
    }

    @Test
    void plainSql_onCachedRowsAndAbsences_isFollowed() {
        long id = orders.save(Order.of(3, "c1")).id();
        awaitCached(app, "purchase", () -> orders.findAllById(List.of(id, 3_000_000L)));

        sql.update("UPDATE Orders SET OrderID = 3000000, state = 'PAID' WHERE OrderID = ?", id);

        soon(() -> assertThat(orders.findAllById(List.of(id, 3_000_000L)))
                .extracting(Order::id, Order::state)
                .containsExactly(tuple(3_000_000L, State.PAID)));
    }

    @Test
    void unique_followsTheTablesOwnKeyAndCollation() {
        sql.update("INSERT INTO Orders (CustNo, code, version) VALUES (4, 'd1', 0)");

        assertThat(orders.findByCode("d1 ")).map(Order::code).contains("D1");
        assertThat(orders.findByCode("D1")).map(Order::customer).contains(4L);
        assertThat(orders.findByCode("😀")).isEmpty();
        assertThatThrownBy(() -> orders.saveAll(List.of(Order.of(4, "d2"), Order.of(4, "d1"))))
                .isInstanceOf(DuplicateKeyException.class);
        assertThat(orders.countByCustomer(4)).isOne();
        assertThat(sql.queryForList("SHOW TABLES LIKE 'purchase%'")).isEmpty();
    }

    @Test
    void unique_comesFromTheCacheUntilAnotherRowTakesTheValue() {
        orders.save(Order.of(9, "i1"));
        awaitCached(
                app,
                "purchase",
                () -> assertThat(orders.findByCode("I1")).map(Order::customer).contains(9L));

        sql.update("UPDATE Orders SET code = NULL WHERE CustNo = 9");
        sql.update("INSERT INTO Orders (CustNo, code) VALUES (10, 'i1')");

        soon(() -> assertThat(orders.findByCode("I1")).map(Order::customer).contains(10L));
    }

    @Test
    void ownerQueries_seeOtherCodesRowsAtOnce() {
        orders.save(Order.of(5, "e1"));
        sql.update(
                "INSERT INTO Orders (CustNo, code, state, touched) VALUES (5, 'e2', 'PAID', FROM_UNIXTIME(1000)), (5, 'e3', 'PAID', FROM_UNIXTIME(1002))");

        Window<Order> first = orders.findByCustomerOrderByIdDesc(5, ScrollPosition.keyset(), Limit.of(2));
        Window<Order> rest = orders.findByCustomerOrderByIdDesc(5, first.positionAt(1), Limit.of(2));

        assertThat(first.getContent()).map(Order::code).containsExactly("E3", "E2");
        assertThat(rest.getContent()).map(Order::code).containsExactly("E1");
        assertThat(List.of(first.hasNext(), rest.hasNext())).containsExactly(true, false);
        assertThat(orders.findIdsByCustomerAndTouchedAfter(5, Instant.ofEpochSecond(1001)))
                .containsExactly(
                        first.getContent().get(0).id(), rest.getContent().get(0).id());
        assertThat(orders.deleteByCustomerAndState(5, State.PAID)).isEqualTo(2);
        assertThat(orders.countByCustomer(5)).isOne();
    }

    @Test
    void transaction_withOtherCode_isOneAndAFailedBatchUndoesItself() {
        TransactionTemplate transaction = app.get(TransactionTemplate.class);
        transaction.executeWithoutResult(status -> {
            Order order = orders.save(Order.of(6, "f1"));
            assertThat(app.get(JdbcTemplate.class)
                            .update("UPDATE Orders SET state = 'PAID' WHERE OrderID = ?", order.id()))
                    .isOne();
            assertThat(orders.findByCode("f1")).map(Order::state).contains(State.PAID);
            status.setRollbackOnly();
        });
        assertThat(orders.countByCustomer(6)).isZero();

        transaction.executeWithoutResult(status -> {
            orders.save(Order.of(6, "f2"));
            assertThatThrownBy(() -> orders.saveAll(List.of(Order.of(6, "f3"), Order.of(6, "f2"))))
                    .isInstanceOf(DuplicateKeyException.class);
        });
        assertThat(sql.queryForList("SELECT code FROM Orders WHERE CustNo = 6", String.class))
                .containsExactly("F2");
    }

    @Test
    void textKeys_areEqualAsInMySql() {
        List<String> spellings = List.of("Bob", "bob", "BOB  ", "Bób");
        spellings.forEach(name -> assertThat(members.findById(name)).isEmpty());
        sql.update("INSERT INTO members VALUES ('Bob', 1), ('?', 0)");
        awaitCached(app, "member", () -> members.findById("Bob"));
        spellings.forEach(name -> assertThat(members.findById(name)).contains(new Member("Bob", 1)));

        sql.update("UPDATE members SET points = 2 WHERE name = 'Bob'");
        soon(() -> spellings.forEach(name -> assertThat(members.findById(name)).contains(new Member("Bob", 2))));

        assertThat(members.save(new Member("bOb", 3))).isEqualTo(new Member("Bob", 3));
        spellings.forEach(name -> assertThat(members.findById(name)).contains(new Member("Bob", 3)));
        assertThat(members.findAllById(List.of("博", "bob", "nobody", "BOB", "?")))
                .map(Member::name)
                .containsExactly("Bob", "?");
        members.deleteAllById(List.of("博", "bob"));
        assertThat(members.findAllById(spellings)).isEmpty();
    }

    @Test
    void textKey_thatDebeziumMisreads_isNotCachedAndHoldsNothingUp() {
        sql.update("INSERT INTO members VALUES (_latin1 x'c381', 1), ('after', 1)");
        awaitCached(app, "member", () -> members.findById("after"));
        assertThat(members.findById("Ã\u0081")).map(Member::points).contains(1);

        sql.update("UPDATE members SET points = 2 WHERE name IN (_latin1 x'c381', 'after')");

        soon(() -> assertThat(members.findAllById(List.of("Ã\u0081", "after")))
                .map(Member::points)
                .containsExactly(2, 2));

        sql.update("UPDATE members SET points = 3 WHERE name = 'after'");
        soon(() -> assertThat(members.findById("after")).map(Member::points).contains(3));
    }

    /** A prepared XA transaction is in the binlog but not visible, as every commit is for a moment. */
    @Test
    void textKey_thatDebeziumMisreads_doesNotStandForItsTransaction() {
        sql.update("INSERT INTO members VALUES (_latin1 x'c28d', 1), ('second', 1), ('later', 1)");
        awaitCached(app, "member", () -> members.findAllById(List.of("second", "later")));

        database.inOneSession(session -> {
            List.of(
                            "XA START 'misread'",
                            "UPDATE members SET points = 2 WHERE name IN (_latin1 x'c28d', 'second') ORDER BY name",
                            "XA END 'misread'",
                            "XA PREPARE 'misread'")
                    .forEach(session::execute);
            try {
                sql.update("UPDATE members SET points = 2 WHERE name = 'later'");
                soon(() -> assertThat(members.findById("later"))
                        .map(Member::points)
                        .contains(2));
                awaitCached(app, "member", () -> members.findById("second"));
            } finally {
                session.execute("XA COMMIT 'misread'");
            }
        });

        soon(() -> assertThat(members.findById("second")).map(Member::points).contains(2));
    }

    @Test
    void save_whatTheTableCannotHold_isRefused() {
        assertThatThrownBy(() -> members.save(new Member(null, 1))).hasMessageContaining("no AUTO_INCREMENT");
        assertThatThrownBy(() -> members.save(new Member("博", 1))).isInstanceOf(DataIntegrityViolationException.class);
        assertThatThrownBy(() -> members.save(new Member("x".repeat(21), 1)))
                .isInstanceOf(DataIntegrityViolationException.class);
        assertThatThrownBy(() ->
                        orders.save(new Order(null, 7, null, null, null, Instant.parse("1969-01-01T00:00:00Z"), null)))
                .hasMessageContaining("TIMESTAMP");
        assertThatThrownBy(() -> orders.newIdAt(Instant.now())).hasMessageContaining("hold no time");
    }

    @Test
    void oldTypes_areTheSameFromSaveSqlCacheAndBinlog() {
        Relics relics = app.get(Relics.class);
        Function<Long, Relic> withId = id -> new Relic(
                id,
                true,
                true,
                LocalDateTime.parse("2011-03-04T05:06:07"),
                Instant.parse("2012-01-02T03:04:05Z"),
                LocalDate.parse("1999-12-31"),
                LocalTime.parse("23:59:58"),
                new BigDecimal("12.5"),
                (double) 1.2345678f,
                "ab",
                "Zoë€",
                "微博",
                "记",
                4_000_000_000L,
                2);

        // An archive that is named like a shard is none of the listener's business.
        sql.update("INSERT INTO relic_2019 (id) VALUES (7)");
        Relic saved = relics.save(withId.apply(null));
        database.inOneSession(session -> {
            session.execute("SET sql_mode = ''");
            session.update(
                    "INSERT INTO relics (id, made, seen, day, place, born) VALUES (900, '0000-00-00', '0000-00-00', '0000-00-00', POINT(1, 2), 1999)");
        });

        assertThat(saved).isEqualTo(withId.apply(saved.id()));
        assertThat(sql.queryForObject("SELECT UNIX_TIMESTAMP(seen) FROM relics WHERE id = ?", Long.class, saved.id()))
                .isEqualTo(saved.seen().getEpochSecond());
        awaitCached(app, "relic", () -> assertThat(relics.findById(saved.id())).contains(saved));
        Relic blank =
                new Relic(900L, false, null, null, null, null, null, null, null, null, null, null, null, null, null);
        assertThat(relics.scan()).containsExactly(saved, blank);
        eventually()
                .untilAsserted(() -> assertThat(app.get(Watcher.class).changes)
                        .map(Change::after)
                        .containsExactly(saved, blank));
        relics.save(blank);
        assertThat(sql.queryForObject("SELECT CONCAT(tiny IS NULL, made) FROM relics WHERE id = 900", String.class))
                .isEqualTo("10000-00-00 00:00:00");
    }

    @Test
    void ownersDdl_whileRunning_leavesNothingStale() {
        Notes notes = app.get(Notes.class);
        notes.save(new Note(1L, "first"));
        BiConsumer<List<String>, Optional<String>> step = (statements, expected) -> {
            awaitCached(app, "note", () -> notes.findById(1L));
            statements.forEach(sql::execute);
            soon(() -> assertThat(notes.findById(1L).map(Note::text)).isEqualTo(expected));
        };

        step.accept(
                List.of(
                        "ALTER TABLE notes_2024 ADD extra INT FIRST, MODIFY text TEXT",
                        "UPDATE notes_2024 SET text = 'altered'"),
                Optional.of("altered"));
        step.accept(
                List.of(
                        "CREATE TABLE _ghost (text VARCHAR(30), parent BIGINT, id BIGINT PRIMARY KEY)",
                        "INSERT INTO _ghost VALUES ('swapped', NULL, 1)",
                        "RENAME TABLE notes_2024 TO _old, _ghost TO notes_2024"),
                Optional.of("swapped"));
        step.accept(List.of("UPDATE notes_2024 SET text = 'later'"), Optional.of("later"));
        step.accept(List.of("TRUNCATE notes_2024"), Optional.empty());
        step.accept(List.of("INSERT INTO notes_2024 VALUES ('child', 1, 1)"), Optional.of("child"));

        sql.execute("ALTER TABLE notes_2024 ADD FOREIGN KEY (parent) REFERENCES _old (id) ON DELETE CASCADE");
        soon(() -> assertThat(app.tiersDuring(
                        "note",
                        () -> List.of(notes.findById(1L), notes.findById(1L))
                                .forEach(found -> assertThat(found).isPresent())))
                .contains("mysql"));
        sql.update("DELETE FROM _old");
        assertThat(notes.findById(1L)).isEmpty();
        assertThat(app.measure("tiered.databus.gaps")).isZero();
    }

    @Test
    void table_madeAtStartUpOfALaterRelease_isFollowedByTheOldLeader(@TempDir Path folder) throws IOException {
        Path script = Files.writeString(
                folder.resolve("schema.sql"),
                "CREATE TABLE late (id INT PRIMARY KEY, text TEXT); INSERT INTO late VALUES (1, 'old');");
        try (Instance later = Instance.on(database, Lates.class)
                .with("spring.sql.init.mode", "always")
                .with("spring.sql.init.schema-locations", script.toUri())
                .startProven()) {
            Lates lates = later.get(Lates.class);
            awaitCached(later, "late", () -> assertThat(lates.findById(1L)).contains(new Late(1L, "old")));

            sql.update("UPDATE late SET text = 'new'");

            soon(() -> assertThat(lates.findById(1L)).contains(new Late(1L, "new")));
            assertThat(app.isLeader()).isTrue();
            assertThat(app.measure("tiered.databus.gaps")).isZero();
        }
    }

    @Test
    void operations_showTheTableAndRefuseToChangeIt() {
        TieredOperations operations = app.get(TieredOperations.class);
        long id = orders.save(Order.of(8, "h1")).id();

        assertThat(operations.locate("purchase", id).table()).isEqualTo("Orders");
        assertThat(operations.locate("purchase", id).row()).containsEntry("code", "H1");
        assertThat(operations.shardMap())
                .flatMap(EntityMap::periods)
                .flatMap(EntityMap.PeriodMap::tables)
                .map(EntityMap.TableMap::table)
                .containsAll(TABLES);
        assertThat(operations.missingSql(Instant.now(), Instant.now())).isEmpty();
        assertThat(operations.inspect().findings())
                .map(Object::toString)
                .noneMatch(finding -> finding.matches("(?s).*(purchase|member|relic|schema).*"));
        assertThat(List.<Task>of(
                        new Task.Move("purchase", null, null, "default"),
                        Task.Split.of("purchase", 2),
                        new Task.ChangeColumn("purchase", "version", "BIGINT"),
                        new Task.DropColumn("purchase", "code"),
                        new Task.DropPeriod("purchase", 0),
                        new Task.Backup("purchase", null, "b")))
                .allSatisfy(task -> assertThatThrownBy(() -> operations.start(task))
                        .hasMessageContaining("is in an adopted table"));
    }
}
