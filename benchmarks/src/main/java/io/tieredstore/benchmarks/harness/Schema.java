package io.tieredstore.benchmarks.harness;

import io.tieredstore.devservices.SqlServer;
import io.tieredstore.routing.TableName;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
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

    /** Has the whole server commit without waiting for the disk, until the result is closed. */
    public Unflushed withoutFlushes() {
        sql().execute("SET GLOBAL innodb_flush_log_at_trx_commit = 0, sync_binlog = 0");
        return () -> sql().execute("SET GLOBAL innodb_flush_log_at_trx_commit = 1, sync_binlog = 1");
    }

    public interface Unflushed extends AutoCloseable {
        @Override
        void close();
    }

    /** The physical tables of an entity or index. */
    public List<TableName> tables(String family) {
        return sql().query("SHOW TABLES", (row, number) -> TableName.parse(row.getString(1))).stream()
                .flatMap(Optional::stream)
                .filter(table -> table.family().equals(family))
                .toList();
    }

    /** Makes empty tables in the other database, defined exactly as a family's are here. */
    public void copyDefinitions(String family, Schema other) {
        for (TableName table : tables(family)) {
            sql().query("SHOW CREATE TABLE " + table, (row, number) -> row.getString(2))
                    .forEach(other.sql()::execute);
        }
    }

    /** The rows in all tables of a family. */
    public long count(String family) {
        String sum = tables(family).stream()
                .map(table -> "(SELECT COUNT(*) FROM " + table + ")")
                .collect(Collectors.joining("+", "SELECT ", ""));
        return Objects.requireNonNull(sql().queryForObject(sum, Long.class));
    }

    @Override
    public String toString() {
        return url;
    }
}
