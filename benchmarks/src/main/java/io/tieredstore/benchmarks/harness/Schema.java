package io.tieredstore.benchmarks.harness;

import io.tieredstore.devservices.SqlServer;
import io.tieredstore.routing.TableName;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** One database, with the URL that every contender uses for it. */
public record Schema(String url, String username, String password) {
    static Schema create(SqlServer server, String name) {
        return new Schema(
                server.createDatabase(name) + "?sslMode=DISABLED&allowPublicKeyRetrieval=true",
                server.username(),
                server.password());
    }

    /** For setting up and checking. Each call opens a connection. */
    public JdbcTemplate sql() {
        return new JdbcTemplate(new DriverManagerDataSource(url, username, password));
    }

    /** The physical tables of an entity or index. */
    public List<TableName> tables(String family) {
        return sql().query("SHOW TABLES", (row, number) -> TableName.parse(row.getString(1))).stream()
                .flatMap(Optional::stream)
                .filter(table -> table.family().equals(family))
                .toList();
    }

    @Override
    public String toString() {
        return url;
    }
}
