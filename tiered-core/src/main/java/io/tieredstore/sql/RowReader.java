package io.tieredstore.sql;

import java.sql.ResultSet;
import java.sql.SQLException;

/** Reads the row that a result is on. */
@FunctionalInterface
public interface RowReader<R> {
    R read(ResultSet row) throws SQLException;
}
