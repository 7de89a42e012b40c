package io.tieredstore.testing;

import io.tieredstore.devservices.SqlServer;
import io.tieredstore.routing.TableName;
import java.util.List;
import java.util.function.Consumer;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** A database of one test, reached on {@code port}: the server's own, or a proxy's. */
public record TestDatabase(SqlServer server, String name, int port) {

    public String url() {
        return "jdbc:mysql://127.0.0.1:" + port + "/" + name + "?sslMode=DISABLED&allowPublicKeyRetrieval=true";
    }

    public TestDatabase via(int proxyPort) {
        return new TestDatabase(server, name, proxyPort);
    }

    /** Plain SQL that the library knows nothing of. */
    public JdbcTemplate sql() {
        return new JdbcTemplate(
                new DriverManagerDataSource(via(server.port()).url(), server.username(), server.password()));
    }

    /** Plain SQL on one connection, for session settings and transactions. */
    public void inOneSession(Consumer<JdbcTemplate> work) {
        try (var session =
                new SingleConnectionDataSource(via(server.port()).url(), server.username(), server.password(), true)) {
            work.accept(new JdbcTemplate(session));
        }
    }

    /** The physical tables of an entity or index. */
    public List<String> tables(String family) {
        return sql().queryForList("SHOW TABLES", String.class).stream()
                .filter(table -> TableName.parse(table)
                        .filter(name -> name.family().equals(family))
                        .isPresent())
                .toList();
    }

    /** The table in which the row with this {@code id} column is. */
    public String tableHolding(String family, Object id) {
        return tables(family).stream()
                .filter(table -> !sql().queryForList("SELECT 1 FROM " + table + " WHERE id = ?", id)
                        .isEmpty())
                .findFirst()
                .orElseThrow();
    }
}
