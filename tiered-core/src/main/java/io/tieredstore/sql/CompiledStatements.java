package io.tieredstore.sql;

import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.apache.ibatis.cursor.Cursor;
import org.apache.ibatis.exceptions.PersistenceException;
import org.apache.ibatis.executor.Executor;
import org.apache.ibatis.executor.SimpleExecutor;
import org.apache.ibatis.executor.parameter.ParameterHandler;
import org.apache.ibatis.executor.resultset.ResultSetHandler;
import org.apache.ibatis.mapping.BoundSql;
import org.apache.ibatis.mapping.MappedStatement;
import org.apache.ibatis.mapping.SqlCommandType;
import org.apache.ibatis.mapping.SqlSource;
import org.apache.ibatis.mapping.StatementType;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.LocalCacheScope;
import org.apache.ibatis.session.ResultHandler;
import org.apache.ibatis.session.RowBounds;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.defaults.DefaultSqlSession;
import org.apache.ibatis.transaction.managed.ManagedTransaction;

/**
 * A MyBatis configuration for statements that bring their own text, binding and row reading. MyBatis prepares, logs and
 * runs them, and has no template to parse and no property to look up.
 */
final class CompiledStatements extends Configuration {

    /** Reads all that a statement returned. */
    @FunctionalInterface
    interface Results<R> {
        List<R> read(Statement executed) throws SQLException;
    }

    private static final String ID = "io.tieredstore.sql.statements";
    private static final String PLAIN_ID = ID + ".plain";
    private static final CompiledStatements INSTANCE = new CompiledStatements();

    private CompiledStatements() {
        setLocalCacheScope(LocalCacheScope.STATEMENT);
        SqlSource source = call -> new BoundSql(this, ((Call) call).sql().toString(), List.of(), call);
        addMappedStatement(new MappedStatement.Builder(this, ID, source, SqlCommandType.SELECT)
                .statementType(StatementType.PREPARED)
                .build());
        addMappedStatement(new MappedStatement.Builder(this, PLAIN_ID, source, SqlCommandType.SELECT)
                .statementType(StatementType.STATEMENT)
                .build());
    }

    static <R> List<R> run(Connection connection, Sql sql, int timeoutSeconds, Results<R> results) throws SQLException {
        var executor = new SimpleExecutor(INSTANCE, new ManagedTransaction(connection, false));
        try (SqlSession session = new DefaultSqlSession(INSTANCE, executor, true)) {
            // To prepare a text, the driver scans all of it. That is wasted if there is nothing to set.
            boolean plain = sql.values().isEmpty() && timeoutSeconds == 0;
            return session.selectList(plain ? PLAIN_ID : ID, new Call(sql, timeoutSeconds, results));
        } catch (PersistenceException e) {
            if (e.getCause() instanceof SQLException cause) {
                throw cause;
            }
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    @Override
    public ParameterHandler newParameterHandler(MappedStatement statement, Object call, BoundSql sql) {
        return (Call) call;
    }

    @Override
    @SuppressWarnings("rawtypes") // MyBatis declares it so.
    public ResultSetHandler newResultSetHandler(
            Executor executor,
            MappedStatement statement,
            RowBounds bounds,
            ParameterHandler call,
            ResultHandler handler,
            BoundSql sql) {
        return (Call) call;
    }

    private record Call(Sql sql, int timeoutSeconds, Results<?> results) implements ParameterHandler, ResultSetHandler {

        @Override
        public Object getParameterObject() {
            return this;
        }

        @Override
        public void setParameters(PreparedStatement statement) throws SQLException {
            if (timeoutSeconds > 0) {
                statement.setQueryTimeout(timeoutSeconds);
            }
            int index = 1;
            for (Object value : sql.values()) {
                JdbcValues.bind(statement, index++, value);
            }
        }

        @Override
        @SuppressWarnings("unchecked") // run() ties the two types together.
        public <E> List<E> handleResultSets(Statement statement) throws SQLException {
            return (List<E>) results.read(statement);
        }

        @Override
        public <E> Cursor<E> handleCursorResultSets(Statement statement) {
            throw new UnsupportedOperationException("Long results are read in pages");
        }

        @Override
        public void handleOutputParameters(CallableStatement statement) {
            throw new UnsupportedOperationException("No procedure is called");
        }
    }
}
