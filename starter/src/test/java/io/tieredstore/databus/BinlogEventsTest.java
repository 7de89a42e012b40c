package io.tieredstore.databus;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.fleet.Fleet;
import io.tieredstore.fleet.Key;
import io.tieredstore.fleet.Tiering;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Changes made behind the library's back, on MySQL and on MariaDB. */
@ParameterizedClass(name = "MariaDB: {0}")
@ValueSource(booleans = {false, true})
class BinlogEventsTest {

    private static final Tiering TIERING = Tiering.BOTH_TIERS;

    private static Fleet fleet;

    @Parameter
    boolean mariaDb;

    @BeforeParameterizedClassInvocation
    static void start(boolean mariaDb) {
        fleet = new Fleet(mariaDb ? Servers.databaseOnMariaDb() : Servers.database());
        fleet.join();
        fleet.join();
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        fleet.close();
    }

    /** A prepared XA transaction stays in the state that every commit passes through: in the binlog, but not visible. */
    @Test
    void change_shippedBeforeItIsVisible_isInvalidatedAfterItIs() {
        Key key = fleet.cachedKey(Tiering.REDIS_ONLY);
        Fleet.Member leader = fleet.leader();
        TcpProxy.Count notices = leader.redis().count("PUBLISH", Tiering.REDIS_ONLY.entity());

        fleet.database().inOneSession(sql -> {
            Stream.of("XA START 'x'", key.upsert("new"), "XA END 'x'", "XA PREPARE 'x'")
                    .forEach(sql::execute);
            try {
                eventually().until(() -> notices.get() > 0);
                fleet.assertCached(key, Tiering.REDIS_ONLY, "old");
            } finally {
                sql.execute("XA COMMIT 'x'");
            }
        });

        fleet.settle();
        fleet.assertCached(key, Tiering.REDIS_ONLY, "new");
    }

    /** One row stands for its transaction, and for no other that is handled with it. */
    @Test
    void change_notYetVisibleBehindOneThatIs_isWaitedForToo() {
        Key committed = fleet.cachedKey(Tiering.REDIS_ONLY);
        Key key = fleet.cachedKey(Tiering.REDIS_ONLY);
        Key holder = fleet.cachedKey(Tiering.REDIS_ONLY);
        TcpProxy.Count notices = fleet.leader().redis().count("PUBLISH", Tiering.REDIS_ONLY.entity());

        fleet.database()
                .inOneSession(blocker -> fleet.database().inOneSession(sql -> {
                    // The Databus waits a second for this row, and the next two changes gather behind it.
                    Stream.of("XA START 'h'", holder.upsert("held"), "XA END 'h'", "XA PREPARE 'h'")
                            .forEach(blocker::execute);
                    eventually()
                            .until(() -> !sql.queryForList(
                                            "SELECT id FROM information_schema.processlist WHERE info LIKE '(SELECT%LOCK IN SHARE MODE)'")
                                    .isEmpty());
                    Stream.of(
                                    committed.upsert("new"),
                                    "XA START 'x'",
                                    key.upsert("new"),
                                    "XA END 'x'",
                                    "XA PREPARE 'x'")
                            .forEach(sql::execute);
                    blocker.execute("XA COMMIT 'h'");
                    try {
                        eventually().until(() -> notices.get() > 1);
                        fleet.assertCached(key, Tiering.REDIS_ONLY, "old");
                    } finally {
                        sql.execute("XA COMMIT 'x'");
                    }
                }));
        fleet.settle();

        fleet.assertCached(key, Tiering.REDIS_ONLY, "new");
    }

    @Test
    void keyChanged_bothKeysAreInvalidated() {
        Key from = fleet.cachedKey(TIERING);
        Key to = fleet.absentKey(TIERING);
        fleet.assertCached(to, TIERING, Key.ABSENT);

        run("UPDATE %s SET id = " + to.id() + " WHERE id = " + from.id());

        fleet.settle();
        fleet.assertCached(from, TIERING, Key.ABSENT);
        fleet.assertCached(to, TIERING, "old");
    }

    @Test
    void truncate_killsThatEntitysEntriesAlone() {
        Key key = fleet.cachedKey(TIERING);
        Key other = fleet.cachedKey(Tiering.REDIS_ONLY);

        run("TRUNCATE TABLE %s");

        assertBecomesAndCaptureGoesOn(key, Key.ABSENT);
        assertThat(other.trace(fleet.leader())).isEqualTo("old from shared");
    }

    @Test
    void dropAndCreate_killsTheEntries() {
        Key key = fleet.cachedKey(TIERING);

        run("CREATE TABLE spare LIKE %s", "DROP TABLE %s", "CREATE TABLE %s LIKE spare", "DROP TABLE spare");

        assertBecomesAndCaptureGoesOn(key, Key.ABSENT);
    }

    @Test
    void onlineSchemaChange_swappingInAnotherShape_killsTheEntries() {
        Key key = fleet.cachedKey(TIERING);

        run(
                "CREATE TABLE _ghost LIKE %s",
                "ALTER TABLE _ghost ADD COLUMN extra INT FIRST, MODIFY id BIGINT UNSIGNED NOT NULL",
                "INSERT INTO _ghost (id, text) SELECT id, 'swapped' FROM %s",
                "RENAME TABLE %1$s TO _gone, _ghost TO %1$s",
                "DROP TABLE _gone");

        assertBecomesAndCaptureGoesOn(key, "swapped");
    }

    @Test
    void sessionWithMinimalRowImages_doesNotStopCapture() {
        Key key = fleet.cachedKey(TIERING);

        run("SET binlog_row_image = MINIMAL", "UPDATE %s SET text = 'minimal' WHERE id = " + key.id());

        assertBecomesAndCaptureGoesOn(key, "minimal");
    }

    @Test
    void xaRolledBack_leavesTheOldValue() {
        Key key = fleet.cachedKey(TIERING);

        run("XA START 'y'", key.upsert("never"), "XA END 'y'", "XA PREPARE 'y'", "XA ROLLBACK 'y'");

        assertBecomesAndCaptureGoesOn(key, "old");
    }

    @Test
    void truncatePartition_killsTheEntries() {
        // MySQL partitions no table in the shared file.
        run(
                "ALTER TABLE %s /*!80000 TABLESPACE innodb_file_per_table */",
                "ALTER TABLE %s PARTITION BY HASH (id) PARTITIONS 1");
        Key key = fleet.cachedKey(TIERING);

        run("ALTER TABLE %s TRUNCATE PARTITION p0");

        assertBecomesAndCaptureGoesOn(key, Key.ABSENT);
        run("ALTER TABLE %s REMOVE PARTITIONING");
    }

    @Test
    void unsignedKeys_evenBeyondALong_areFollowed() {
        run("ALTER TABLE %s MODIFY id BIGINT UNSIGNED NOT NULL");
        Key key = fleet.cachedKey(TIERING);
        double gaps = fleet.leader().instance().measure("tiered.databus.gaps");

        run(
                "INSERT INTO %s (id, text) VALUES (18446744073709551615, 'huge')",
                "DELETE FROM %s WHERE text = 'huge'", key.upsert("new"));

        assertBecomesAndCaptureGoesOn(key, "new");
        assertThat(fleet.leader().instance().measure("tiered.databus.gaps")).isEqualTo(gaps);
    }

    @Test
    void sessionInStatementFormat_doesNotStopCapture() {
        Key key = fleet.cachedKey(TIERING);

        run(
                "SET binlog_format = STATEMENT",
                "INSERT INTO %s (id, text) VALUES (" + fleet.absentKey(TIERING).id() + ", 'unseen')");

        assertBecomesAndCaptureGoesOn(key, "old");
    }

    @Test
    void leaderStops_theOtherResumesAtItsPosition() {
        Key changed = fleet.cachedKey(TIERING);
        Key untouched = fleet.cachedKey(Tiering.REDIS_ONLY);
        Fleet.Member successor = fleet.follower();
        double gaps = successor.instance().measure("tiered.databus.gaps");

        fleet.leave(fleet.leader());
        changed.writeBySql("new");

        assertThat(fleet.leader()).isEqualTo(successor);
        fleet.join();
        assertBecomesAndCaptureGoesOn(changed, "new");
        assertThat(untouched.trace(successor)).isEqualTo("old from shared");
        assertThat(successor.instance().measure("tiered.databus.gaps")).isEqualTo(gaps);
    }

    private static void run(String... statements) {
        fleet.database()
                .inOneSession(
                        sql -> Stream.of(statements).forEach(text -> sql.execute(text.formatted(TIERING.table()))));
    }

    private static void assertBecomesAndCaptureGoesOn(Key key, String text) {
        // An epoch that moves also empties the local tiers, which can end the first wait early.
        fleet.settle();
        fleet.settle();
        fleet.assertCached(key, TIERING, text);
        key.writeBySql("later");
        fleet.settle();
        fleet.assertCached(key, TIERING, "later");
    }
}
