package io.tieredstore.sql;

import java.util.List;

/** Statements that stand or fall together. */
public interface Transaction extends SqlRunner {

    /** Runs the unit's last statements. If the transaction is the library's own, the commit travels with them. */
    List<Integer> commitWith(List<Sql> statements);
}
