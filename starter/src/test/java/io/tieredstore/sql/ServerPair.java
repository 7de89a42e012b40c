package io.tieredstore.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.devservices.SqlServer;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TestDatabase;
import io.tieredstore.testing.Threads;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.springframework.jdbc.core.JdbcTemplate;

/** Two MySQL servers, and what an operator does to them. */
final class ServerPair implements AutoCloseable {

    final SqlServer first;
    final SqlServer second;

    ServerPair() {
        Servers.required("MYSQLD");
        CompletableFuture<SqlServer> starting = Threads.start(Servers::newSql);
        first = Servers.newSql();
        second = starting.join();
    }

    static JdbcTemplate admin(SqlServer server) {
        return new TestDatabase(server, "mysql", server.port()).sql();
    }

    /** A new database on the first, of which the second is a read-only replica, whatever has happened before. */
    TestDatabase reset() {
        promote(first);
        promote(second);
        forgive(first, second);
        forgive(second, first);
        follow(second, first);
        return Servers.databaseOn(first);
    }

    private static void forgive(SqlServer server, SqlServer other) {
        String missing = admin(server)
                .queryForObject("SELECT GTID_SUBTRACT(?, @@GLOBAL.gtid_executed)", String.class, executed(other));
        admin(server).update("SET GLOBAL gtid_purged = ?", "+" + missing);
    }

    private static String executed(SqlServer server) {
        return admin(server).queryForObject("SELECT @@GLOBAL.gtid_executed", String.class);
    }

    static void follow(SqlServer replica, SqlServer source) {
        admin(replica).execute("SET GLOBAL super_read_only = ON");
        admin(replica)
                .execute("CHANGE REPLICATION SOURCE TO SOURCE_HOST='127.0.0.1', SOURCE_PORT=" + source.port()
                        + ", SOURCE_USER='root', SOURCE_AUTO_POSITION=1, GET_SOURCE_PUBLIC_KEY=1");
        admin(replica).execute("START REPLICA");
    }

    static void awaitCaughtUp(SqlServer replica, SqlServer source) {
        assertThat(admin(replica)
                        .queryForObject("SELECT WAIT_FOR_EXECUTED_GTID_SET(?, 30)", Integer.class, executed(source)))
                .isZero();
    }

    /** From now on the second gets nothing more. */
    void startLagging() {
        awaitCaughtUp(second, first);
        admin(second).execute("STOP REPLICA");
    }

    static void promote(SqlServer server) {
        Stream.of("STOP REPLICA", "RESET REPLICA ALL", "SET GLOBAL read_only = OFF")
                .forEach(admin(server)::execute);
    }

    /** The old primary stays up, as a replica of the new one. */
    static void switchOver(SqlServer from, SqlServer to) {
        admin(from).execute("SET GLOBAL super_read_only = ON");
        awaitCaughtUp(to, from);
        promote(to);
        follow(from, to);
    }

    @Override
    public void close() {
        first.close();
        second.close();
    }
}
