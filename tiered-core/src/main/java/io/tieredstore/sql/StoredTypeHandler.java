package io.tieredstore.sql;

import io.tieredstore.model.Storage;
import java.sql.CallableStatement;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.function.Function;
import org.apache.ibatis.type.BaseTypeHandler;
import org.apache.ibatis.type.JdbcType;
import org.jspecify.annotations.Nullable;

/** Lets a mapper bind and read a type as the library stores it, where MyBatis would differ. */
final class StoredTypeHandler<T> extends BaseTypeHandler<T> {

    private final Storage storage;
    private final Function<T, Object> toStored;
    private final Function<Object, T> toJava;

    StoredTypeHandler(Storage storage, Function<T, Object> toStored, Function<Object, T> toJava) {
        this.storage = storage;
        this.toStored = toStored;
        this.toJava = toJava;
    }

    @Override
    public void setNonNullParameter(PreparedStatement statement, int index, T value, JdbcType type)
            throws SQLException {
        JdbcValues.bind(statement, index, toStored.apply(value));
    }

    @Override
    public @Nullable T getNullableResult(ResultSet result, String column) throws SQLException {
        return getNullableResult(result, result.findColumn(column));
    }

    @Override
    public @Nullable T getNullableResult(ResultSet result, int index) throws SQLException {
        Object stored = JdbcValues.read(result, index, storage);
        return stored == null ? null : toJava.apply(stored);
    }

    @Override
    public T getNullableResult(CallableStatement statement, int index) {
        throw new UnsupportedOperationException("A procedure cannot run on a table");
    }
}
