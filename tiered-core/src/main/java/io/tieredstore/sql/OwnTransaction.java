package io.tieredstore.sql;

import java.util.ArrayList;
import java.util.List;
import org.springframework.dao.CannotAcquireLockException;

/** A transaction on an autocommit connection, whose start and commit ride with its statements. */
public final class OwnTransaction implements Transaction {

    private static final Sql BEGIN = Sql.of("START TRANSACTION");
    private static final Sql COMMIT = Sql.of("COMMIT");

    private final Session session;
    private boolean open;

    OwnTransaction(Session session) {
        this.session = session;
    }

    @Override
    public <R> List<R> query(Sql sql, RowReader<R> reader) {
        if (open) {
            return session.query(sql, reader);
        }
        open = true;
        return session.query(new Sql().append(BEGIN).append(";").append(sql), reader);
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
            script.add(BEGIN);
        }
        int first = script.size();
        script.addAll(statements);
        if (commit) {
            script.add(COMMIT);
        }
        open = true;
        List<Integer> counts;
        try {
            counts = session.execute(script);
        } catch (CannotAcquireLockException e) {
            // MySQL has rolled a deadlock's victim back, and would commit each later statement by itself.
            open = !SqlErrors.is(e, SqlErrors.DEADLOCK);
            throw e;
        }
        open = !commit;
        return counts.subList(first, first + statements.size());
    }

    void rollback() {
        if (open) {
            open = false;
            session.execute(Sql.of("ROLLBACK"));
        }
    }
}
