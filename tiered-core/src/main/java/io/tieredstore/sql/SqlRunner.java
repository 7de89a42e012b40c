package io.tieredstore.sql;

import java.sql.Connection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.dao.DataAccessException;

/** Something that runs statements: a pool, or one connection. Failures are Spring's {@link DataAccessException}s. */
public interface SqlRunner {

    <R> List<R> query(Sql sql, RowReader<R> reader);

    /** Runs the statements in order, in as few round trips as it can, and returns the rows that each matched. */
    List<Integer> execute(List<Sql> statements);

    /** Lends the connection itself. */
    <R> R withConnection(Function<Connection, R> work);

    default int execute(Sql statement) {
        return execute(List.of(statement)).get(0);
    }

    default <R> Optional<R> queryOne(Sql sql, RowReader<R> reader) {
        List<R> rows = query(sql, reader);
        return rows.isEmpty() ? Optional.empty() : Optional.ofNullable(rows.get(0));
    }
}
