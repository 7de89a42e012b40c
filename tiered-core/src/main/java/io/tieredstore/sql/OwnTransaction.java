package io.tieredstore.sql;

import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.DataAccessException;

/** A transaction on an autocommit connection, whose start and commit ride with its statements. */
public final class OwnTransaction implements Transaction, AutoCloseable {

    private static final Sql BEGIN = Sql.of("START TRANSACTION");
    private static final Sql COMMIT = Sql.of("COMMIT");

    private final Session session;
    private final List<Sql> start;
    private final Consumer<Boolean> release;
    private boolean open;

    /** {@code release} gets the connection back, and whether it is free of any transaction. */
    OwnTransaction(Session session, List<Sql> setUp, Consumer<Boolean> release) {
        this.session = session;
        this.start = Stream.concat(setUp.stream(), Stream.of(BEGIN)).toList();
        this.release = release;
    }

    @Override
    public <R> List<R> query(Sql sql, RowReader<R> reader) {
        var script = new Sql();
        if (!open) {
            start.forEach(statement -> script.append(statement).append(";"));
        }
        return inside(() -> session.query(script.append(sql), reader));
    }

    @Override
    public <R> R withConnection(Function<Connection, R> work) {
        execute(List.of());
        return inside(() -> session.withConnection(work));
    }

    @Override
    public List<Integer> execute(List<Sql> statements) {
        return run(statements, false);
    }

    @Override
    public List<Integer> commitWith(List<Sql> statements) {
        // One statement is atomic by itself.
        return !open && statements.size() <= 1 ? session.execute(statements) : run(statements, true);
    }

    private List<Integer> run(List<Sql> statements, boolean commit) {
        var script = new ArrayList<Sql>(statements.size() + 2);
        if (!open) {
            script.addAll(start);
        }
        int first = script.size();
        script.addAll(statements);
        if (commit) {
            script.add(COMMIT);
        }
        List<Integer> counts = inside(() -> session.execute(script));
        open = !commit;
        return counts.subList(first, first + statements.size());
    }

    private <R> R inside(Supplier<R> statements) {
        open = true;
        try {
            return statements.get();
        } catch (CannotAcquireLockException e) {
            // MySQL has rolled a deadlock's victim back, and would commit each later statement by itself.
            open = !SqlErrors.is(e, SqlErrors.DEADLOCK);
            throw e;
        }
    }

    void rollback() {
        if (open) {
            open = false;
            session.execute(Sql.of("ROLLBACK"));
        }
    }

    /** Rolls back what is not committed, and returns the connection. */
    @Override
    public void close() {
        boolean clean = false;
        try {
            rollback();
            clean = true;
        } catch (DataAccessException e) {
            // Discarding the connection rolls back as well.
        } finally {
            release.accept(clean);
        }
    }
}
