package io.tieredstore.databus;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.annotation.Sharded;
import io.tieredstore.devservices.SqlServer;
import io.tieredstore.fleet.Fleet;
import io.tieredstore.fleet.Key;
import io.tieredstore.fleet.Tiering;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.support.Closer;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.TestDatabase;
import io.tieredstore.testing.Threads;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.data.annotation.Id;
import org.springframework.jdbc.core.JdbcTemplate;

/** What a server's settings, grants and purges do to the Databus. */
class BinlogServerTest {

    @Sharded
    record Mark(@Id Long id) {}

    interface Marks extends TieredRepository<Mark, Long> {}

    /** Spring Boot sets up logging for the whole JVM, so applications get this far one by one, and go on together. */
    static class StartingLine implements BeanFactoryPostProcessor {
        static final Semaphore TURN = new Semaphore(1);
        static final Phaser ALL = new Phaser(3);

        @Override
        public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
            TURN.release();
            ALL.arriveAndAwaitAdvance();
        }
    }

    private static SqlServer server;

    private final TestDatabase database = Servers.databaseOn(server);
    private final JdbcTemplate sql = database.sql();

    @BeforeAll
    static void start() {
        server = Servers.newSql("--binlog-ignore-db=unlogged");
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @AfterEach
    void restoreSettings() {
        sql.execute("SET GLOBAL binlog_format = 'ROW', GLOBAL binlog_row_image = 'FULL'");
    }

    @Test
    void start_binlogOff_isRefusedUnlessTheDatabusIsOff() {
        try (SqlServer plain = Servers.newSql("--skip-log-bin")) {
            Instance.Builder application = Instance.on(Servers.databaseOn(plain));

            assertThat(application.refusal())
                    .hasMessageContainingAll("log_bin=OFF", "--log-bin", "tiered.databus.enabled=false");
            application.withoutDatabus().start().close();
        }
    }

    @ParameterizedTest
    @CsvSource({"binlog_format, MIXED, ROW", "binlog_row_image, MINIMAL, FULL"})
    void start_settingHidesChanges_namesIt(String setting, String wrong, String right) {
        sql.execute("SET GLOBAL " + setting + " = '" + wrong + "'");

        assertThat(Instance.on(database).refusal())
                .hasMessageContainingAll(setting + "=" + wrong, setting + "='" + right + "'");
    }

    @Test
    void start_partialJson_namesTheSetting() {
        Servers.required("MYSQLD");
        sql.execute("SET GLOBAL binlog_row_value_options = PARTIAL_JSON");
        try {
            assertThat(Instance.on(database).refusal()).hasMessageContaining("binlog_row_value_options=PARTIAL_JSON");
        } finally {
            sql.execute("SET GLOBAL binlog_row_value_options = ''");
        }
    }

    @Test
    void start_mariaDbCompressesEvents_namesTheSetting() {
        TestDatabase mariaDb = Servers.databaseOnMariaDb();
        mariaDb.sql().execute("SET GLOBAL log_bin_compress = ON");
        try {
            assertThat(Instance.on(mariaDb).refusal()).hasMessageContaining("log_bin_compress=ON");
        } finally {
            mariaDb.sql().execute("SET GLOBAL log_bin_compress = OFF");
        }
    }

    @Test
    void start_databaseKeptOutOfTheBinlog_namesTheOption() {
        server.createDatabase("unlogged");

        assertThat(Instance.on(new TestDatabase(server, "unlogged", server.port()))
                        .refusal())
                .hasMessageContaining("binlog-ignore-db");
    }

    @Test
    void start_identicalInstancesTogether_electOneLeaderAndLockNothing() {
        try (TcpProxy proxy = TcpProxy.to(database.port());
                var closer = new Closer()) {
            List<TcpProxy.Count> locks = List.of(proxy.count("FLUSH TABLES"), proxy.count("LOCK TABLES"));
            TcpProxy.Count readers = proxy.count("binlog_checksum=");
            List<Instance> instances = Threads.together(3, i -> {
                StartingLine.TURN.acquireUninterruptibly();
                return closer.add(Instance.on(database.via(proxy.port()), Marks.class)
                        .withBeans(StartingLine.class)
                        .startProven());
            });

            assertThat(instances).filteredOn(Instance::isLeader).hasSize(1);
            assertThat(readers.get()).isEqualTo(1);
            assertThat(locks).map(TcpProxy.Count::get).containsOnly(0);
        }
    }

    @Test
    void start_schemaHistoryLost_missesNoChange() {
        try (Fleet fleet = new Fleet(database)) {
            Fleet.Member first = fleet.join();
            Key key = fleet.cachedKey(Tiering.BOTH_TIERS);
            fleet.leave(first);
            key.writeBySql("new");
            assertThat(sql.update("DELETE FROM tiered_setting WHERE name LIKE 'shapes:%'"))
                    .isPositive();

            fleet.join();

            fleet.assertCached(key, Tiering.BOTH_TIERS, "new");
        }
    }

    @Test
    void start_grantMissing_namesAGrantThatIsEnough() {
        sql.execute("CREATE USER app@'127.0.0.1' IDENTIFIED BY 'hunter2'");
        sql.execute(
                "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER ON " + database.name() + ".* TO app@'127.0.0.1'");
        Instance.Builder application = Instance.on(database)
                .with("spring.datasource.username", "app")
                .with("spring.datasource.password", "hunter2");

        String remedy = application.refusal().remedy();
        assertThat(remedy)
                .contains("GRANT REPLICATION SLAVE, REPLICATION CLIENT")
                .doesNotContain("hunter2");
        sql.execute(remedy.substring(remedy.indexOf("GRANT"), remedy.indexOf(';')));

        try (Fleet fleet = new Fleet(database)
                .with("spring.datasource.username", "app")
                .with("spring.datasource.password", "hunter2")) {
            fleet.join();
            Key key = fleet.cachedKey(Tiering.BOTH_TIERS);
            key.writeBySql("new");
            fleet.settle();
            fleet.assertCached(key, Tiering.BOTH_TIERS, "new");
        }
    }

    @Test
    void start_positionPurged_emptiesTheCachesAndReportsTheGap() {
        try (Fleet fleet = new Fleet(database)) {
            Fleet.Member first = fleet.join();
            Key key = fleet.cachedKey(Tiering.BOTH_TIERS);
            fleet.leave(first);
            key.writeBySql("new");
            eventually().until(this::purge);

            Fleet.Member second = fleet.join();

            fleet.assertCached(key, Tiering.BOTH_TIERS, "new");
            assertThat(second.instance().measure("tiered.databus.gaps")).isEqualTo(1);
            key.writeBySql("later");
            fleet.settle();
            fleet.assertCached(key, Tiering.BOTH_TIERS, "later");
        }
    }

    @Test
    void settingChangedWhileRunning_endsTheProofUntilItIsRestored() {
        try (Fleet fleet = new Fleet(database).with("tiered.max-staleness", "1s")) {
            Fleet.Member member = fleet.join();
            Key key = fleet.cachedKey(Tiering.BOTH_TIERS);

            sql.execute("SET GLOBAL binlog_format = 'STATEMENT'");
            key.writeBySql("new");

            eventually().until(() -> !member.instance().isProven());
            assertThat(key.read(member)).isEqualTo("new");
            restoreSettings();
            fleet.settle();
            fleet.assertCached(key, Tiering.BOTH_TIERS, "new");
        }
    }

    @Test
    void serverKilledAndRestarted_captureResumesByItself() {
        try (Fleet fleet = new Fleet(database)) {
            Fleet.Member member = fleet.join();
            Key key = fleet.cachedKey(Tiering.BOTH_TIERS);

            server.restart();
            key.writeBySql("new");

            eventually()
                    .atMost(Duration.ofSeconds(20))
                    .ignoreExceptionsInstanceOf(DataAccessException.class)
                    .until(() -> key.trace(member).equals("new from local")
                            && member.instance().isProven());
            key.writeBySql("later");
            fleet.settle();
            fleet.assertCached(key, Tiering.BOTH_TIERS, "later");
        }
    }

    // The server keeps a file until it notices that its reader has gone.
    private boolean purge() {
        sql.execute("FLUSH BINARY LOGS");
        List<String> files = sql.query("SHOW BINARY LOGS", (row, n) -> row.getString(1));
        sql.execute("PURGE BINARY LOGS TO '" + files.get(files.size() - 1) + "'");
        return sql.queryForList("SHOW BINARY LOGS").size() == 1;
    }
}
