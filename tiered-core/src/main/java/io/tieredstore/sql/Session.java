package io.tieredstore.sql;

import io.tieredstore.support.Chunks;
import io.tieredstore.support.Tier;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Runs statements on one connection, which it does not own. */
public final class Session implements SqlRunner {

    /** Where long statements and scripts are cut: far below any usual {@code max_allowed_packet}. */
    public static final int PACKET_BYTES = 2 << 20;

    private final String database;
    private final Connection connection;
    private final boolean multiStatements;
    private final int timeoutSeconds;
    private final StatementObserver observer;

    Session(String database, Connection connection, boolean multiStatements, int timeoutSeconds) {
        this(database, connection, multiStatements, timeoutSeconds, StatementObserver.NONE);
    }

    Session(
            String database,
            Connection connection,
            boolean multiStatements,
            int timeoutSeconds,
            StatementObserver observer) {
        this.observer = observer;
        this.database = database;
        this.connection = connection;
        this.multiStatements = multiStatements;
        this.timeoutSeconds = timeoutSeconds;
    }

    @Override
    public <R> List<R> query(Sql sql, RowReader<R> reader) {
        return run(sql, statement -> {
            var rows = new ArrayList<R>();
            do {
                try (ResultSet result = statement.getResultSet()) {
                    while (result != null && result.next()) {
                        rows.add(reader.read(result));
                    }
                }
            } while (advance(statement));
            return rows;
        });
    }

    @Override
    public List<Integer> execute(List<Sql> statements) {
        var counts = new ArrayList<Integer>(statements.size());
        for (List<Sql> part :
                multiStatements ? Chunks.byWeight(statements, Sql::size, PACKET_BYTES) : Chunks.of(statements, 1)) {
            var script = new Sql();
            part.forEach(statement -> script.separate(";").append(statement));
            counts.addAll(run(script, Session::counts));
        }
        return counts;
    }

    private static List<Integer> counts(Statement statement) throws SQLException {
        var counts = new ArrayList<Integer>();
        do {
            counts.add(statement.getUpdateCount());
        } while (advance(statement));
        return counts;
    }

    private static boolean advance(Statement statement) throws SQLException {
        return statement.getMoreResults() || statement.getUpdateCount() != -1;
    }

    private <R> List<R> run(Sql sql, CompiledStatements.Results<R> results) {
        Tier.MYSQL.answered();
        long start = System.nanoTime();
        try {
            return CompiledStatements.run(connection, sql, timeoutSeconds, results);
        } catch (SQLException e) {
            throw SqlErrors.translate(database, e);
        } finally {
            observer.ran(System.nanoTime() - start, () -> sql);
        }
    }

    @Override
    public <R> R withConnection(Function<Connection, R> work) {
        return work.apply(connection);
    }
}
