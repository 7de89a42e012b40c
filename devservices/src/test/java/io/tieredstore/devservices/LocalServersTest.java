package io.tieredstore.devservices;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class LocalServersTest {

    @ParameterizedTest(name = "embedded: {0}")
    @ValueSource(booleans = {true, false})
    void sqlServerWritesRowBinlogAndKeepsDataWhenKilled(boolean embedded) {
        SqlServer server = LocalServers.sql(embedded ? null : Binaries.mysqld(), "--wait-timeout=77");
        try (server) {
            JdbcTemplate sql = connect(server);
            assertThat(variable(sql, "log_bin")).isEqualTo("ON");
            assertThat(variable(sql, "binlog_format")).isEqualTo("ROW");
            assertThat(variable(sql, "bind_address")).isEqualTo("127.0.0.1");
            assertThat(variable(sql, "max_connections")).isEqualTo("1000");
            assertThat(variable(sql, "innodb_flush_log_at_trx_commit")).isEqualTo("1");
            assertThat(variable(sql, "character_set_server")).isEqualTo("utf8mb4");
            assertThat(variable(sql, "wait_timeout")).isEqualTo("77");
            if (!variable(sql, "version").contains("MariaDB")) {
                assertThat(variable(sql, "gtid_mode")).isEqualTo("ON");
            }
            sql.execute("CREATE TABLE note (id INT PRIMARY KEY)");
            sql.execute("INSERT INTO note VALUES (7)");

            server.kill();
            assertThat(ProcessHandle.of(server.pid())).isEmpty();
            server.restart();

            assertThat(sql.queryForObject("SELECT id FROM note", Integer.class)).isEqualTo(7);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> server.createDatabase("no`good"))
                    .withMessageContaining("no`good");
        }
        assertGone(server);
    }

    @Test
    void givenBinaryMayBeMariaDbAndArgumentsOverrideDefaults(@TempDir Path installation) throws IOException {
        Path mariadbd = EmbeddedBinaries.mariaDb(installation);
        try (SqlServer first = LocalServers.sql(mariadbd);
                SqlServer second = LocalServers.sql(mariadbd, "--max-connections=50", "--innodb-page-size=8k")) {
            JdbcTemplate sql = connect(second);
            assertThat(variable(sql, "max_connections")).isEqualTo("50");
            assertThat(variable(sql, "innodb_page_size")).isEqualTo("8192");
            assertThat(variable(sql, "server_id")).isNotEqualTo(variable(connect(first), "server_id"));
        }
    }

    @ParameterizedTest(name = "embedded: {0}")
    @ValueSource(booleans = {true, false})
    void redisEvictsNothingAndKeepsDataOverRestart(boolean embedded) throws IOException {
        LocalServer server = LocalServers.redis(embedded ? null : Binaries.redisServer());
        try (server) {
            assertThat(ask(server, "CONFIG GET maxmemory-policy", 5)).isEqualTo("noeviction");
            assertThat(ask(server, "CONFIG GET bind", 5)).isEqualTo("127.0.0.1");
            assertThat(ask(server, "INCR visits", 1)).isEqualTo(":1");
            long before = server.pid();

            server.restart();

            assertThat(ProcessHandle.of(before)).isEmpty();
            assertThat(ask(server, "INCR visits", 1)).isEqualTo(":2");
        }
        assertGone(server);
        assertThatIllegalStateException().isThrownBy(server::restart).withMessageContaining("closed");
    }

    @Test
    void redisArgumentsOverrideDefaults() throws IOException {
        try (LocalServer server = LocalServers.redis(null, "--appendonly", "no")) {
            assertThat(ask(server, "CONFIG GET appendonly", 5)).isEqualTo("no");
        }
    }

    @Test
    void memcachedRestartsEmpty() throws IOException {
        LocalServer server = LocalServers.memcached(Binaries.memcached());
        try (server) {
            assertThat(ask(server, "add key 0 0 1\r\nx", 1)).isEqualTo("STORED");
            server.restart();
            assertThat(ask(server, "get key", 1)).isEqualTo("END");
        }
        assertGone(server);
    }

    @Test
    void failureShowsLogAndRemedy() {
        assertThatIllegalStateException()
                .isThrownBy(() -> LocalServers.redis(null, "--no-such-option", "1"))
                .withMessageContainingAll("exited with status 1", "Bad directive", "tiered.devservices.redis-server");
    }

    @Test
    void missingBinaryIsNamed(@TempDir Path empty) {
        assertThatIllegalStateException()
                .isThrownBy(() -> LocalServers.sql(empty.resolve("mysqld")))
                .withMessageContainingAll(empty.resolve("mysqld") + " is not an executable", "devservices.mysqld");
    }

    @Test
    void portArgumentIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> LocalServers.redis(null, "--port", "0"))
                .withMessageContaining("LocalServer.port()");
    }

    @Test
    void restartFailsWhilePortIsTaken() throws IOException {
        try (LocalServer server = LocalServers.redis(null);
                ServerSocket other = new ServerSocket()) {
            server.kill();
            other.bind(Loopback.address(server.port()));
            assertThatIllegalStateException()
                    .isThrownBy(server::restart)
                    .withMessageContaining("taken port " + server.port());
        }
    }

    private static void assertGone(LocalServer server) {
        assertThat(ProcessHandle.of(server.pid())).isEmpty();
        assertThat(server.directory()).doesNotExist();
    }

    private static JdbcTemplate connect(SqlServer server) {
        return new JdbcTemplate(
                new DriverManagerDataSource(server.createDatabase("app"), server.username(), server.password()));
    }

    private static String variable(JdbcTemplate sql, String name) {
        return sql.queryForObject("SHOW GLOBAL VARIABLES LIKE '" + name + "'", (row, number) -> row.getString(2));
    }

    /** Returns one line of the reply, counting from 1. */
    private static String ask(LocalServer server, String request, int line) throws IOException {
        try (Socket socket = new Socket()) {
            socket.connect(Loopback.address(server.port()));
            socket.setSoTimeout(10_000);
            socket.getOutputStream().write((request + "\r\n").getBytes(US_ASCII));
            try (Stream<String> reply =
                    new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII)).lines()) {
                return reply.skip(line - 1).findFirst().orElseThrow();
            }
        }
    }
}
