package io.tieredstore.sql;

import io.tieredstore.model.Storage;
import io.tieredstore.support.Tier;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.ibatis.binding.MapperMethod;
import org.apache.ibatis.exceptions.PersistenceException;
import org.apache.ibatis.executor.SimpleExecutor;
import org.apache.ibatis.mapping.BoundSql;
import org.apache.ibatis.mapping.MappedStatement;
import org.apache.ibatis.mapping.SqlCommandType;
import org.apache.ibatis.scripting.defaults.DefaultParameterHandler;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.defaults.DefaultSqlSession;
import org.apache.ibatis.transaction.managed.ManagedTransaction;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.util.Assert;

/** Runs the application's MyBatis mappers on a physical table, which their SQL calls <code>${table}</code>. */
public final class TableMappers {

    /** Gives a call its connection. */
    @FunctionalInterface
    public interface Access {
        Object run(boolean writes, Function<SqlRunner, Object> call);
    }

    // Replaced when a statement is prepared, so that MyBatis parses each mapper once for all tables.
    private static final String PLACEHOLDER = "`tiered table`";

    private static final Pattern LOCKING =
            Pattern.compile("(?i)\\b(FOR\\s+(UPDATE|SHARE)|LOCK\\s+IN\\s+SHARE\\s+MODE)\\b");

    /** One mapper, and those of its methods that have been called. */
    private record Mapper(Configuration configuration, ConcurrentMap<Method, Compiled> methods) {}

    private record Compiled(MapperMethod call, MappedStatement statement, MapperMethod.MethodSignature signature) {

        static Compiled of(Configuration configuration, Class<?> type, Method method) {
            return new Compiled(
                    new MapperMethod(type, method, configuration),
                    configuration.getMappedStatement(
                            new MapperMethod.SqlCommand(configuration, type, method).getName()),
                    new MapperMethod.MethodSignature(configuration, type, method));
        }

        // A lock is of use only on the connection that the transaction's writes will take.
        boolean writesOrLocks(Object[] arguments) {
            return statement.getSqlCommandType() != SqlCommandType.SELECT
                    || LOCKING.matcher(statement
                                    .getBoundSql(signature.convertArgsToSqlCommandParam(arguments))
                                    .getSql())
                            .find();
        }
    }

    private final ConcurrentMap<Class<?>, Mapper> mappers = new ConcurrentHashMap<>();

    public <M> M on(Table table, Class<M> type, Access access) {
        Mapper mapper = mappers.computeIfAbsent(type, t -> new Mapper(configure(t), new ConcurrentHashMap<>()));
        Configuration configuration = mapper.configuration();
        return proxy(type, (proxy, method, arguments) -> {
            if (method.isDefault()) {
                return InvocationHandler.invokeDefault(proxy, method, arguments);
            }
            if (method.getDeclaringClass() == Object.class) {
                return method.invoke(table, arguments);
            }
            Compiled compiled = mapper.methods().computeIfAbsent(method, m -> Compiled.of(configuration, type, m));
            var result = (Optional<?>) access.run(
                    compiled.writesOrLocks(arguments),
                    runner -> runner.withConnection(connection -> {
                        var executor = new SimpleExecutor(
                                configuration, new ManagedTransaction(naming(table, connection), false));
                        Tier.MYSQL.answered();
                        long start = System.nanoTime();
                        try (SqlSession session = new DefaultSqlSession(configuration, executor, true)) {
                            return Optional.ofNullable(compiled.call().execute(session, arguments));
                        } catch (PersistenceException e) {
                            throw translate(table, e);
                        } finally {
                            table.database()
                                    .work()
                                    .observer()
                                    .ran(
                                            System.nanoTime() - start,
                                            () -> asSql(
                                                    table,
                                                    compiled.statement(),
                                                    compiled.signature().convertArgsToSqlCommandParam(arguments)));
                        }
                    }));
            return result.orElse(null);
        });
    }

    /** The statement with the values that MyBatis sets on it. */
    private static Sql asSql(Table table, MappedStatement statement, Object parameter) {
        BoundSql bound = statement.getBoundSql(parameter);
        var values = new ArrayList<@Nullable Object>();
        new DefaultParameterHandler(statement, parameter, bound)
                .setParameters(proxy(PreparedStatement.class, (proxy, call, arguments) -> {
                    if (!call.getName().startsWith("set")) {
                        throw new SQLException("This statement only takes values");
                    }
                    values.add(call.getName().equals("setNull") ? null : arguments[1]);
                    return null;
                }));
        return Sql.of(bound.getSql().replace(PLACEHOLDER, table.quoted()), values.toArray());
    }

    private static Configuration configure(Class<?> type) {
        Assert.isTrue(type.isInterface(), () -> type.getName() + " is no mapper interface");
        var configuration = new Configuration();
        configuration.getVariables().put("table", PLACEHOLDER);
        configuration.setMapUnderscoreToCamelCase(true);
        configuration.setArgNameBasedConstructorAutoMapping(true);
        configuration.setCacheEnabled(false);
        configuration
                .getTypeHandlerRegistry()
                .register(
                        Instant.class,
                        new StoredTypeHandler<>(
                                Storage.DATETIME,
                                time -> LocalDateTime.ofInstant(time, ZoneOffset.UTC),
                                stored -> ((LocalDateTime) stored).toInstant(ZoneOffset.UTC)));
        configuration
                .getTypeHandlerRegistry()
                .register(UUID.class, new StoredTypeHandler<>(Storage.UUID_BYTES, uuid -> uuid, UUID.class::cast));
        configuration.addMapper(type);
        return configuration;
    }

    private static Connection naming(Table table, Connection connection) {
        return proxy(Connection.class, (proxy, method, arguments) -> {
            if (method.getName().equals("prepareStatement")) {
                arguments[0] = ((String) arguments[0]).replace(PLACEHOLDER, table.quoted());
            }
            return AopUtils.invokeJoinpointUsingReflection(connection, method, arguments);
        });
    }

    private static DataAccessException translate(Table table, PersistenceException e) {
        return e.getCause() instanceof SQLException cause
                ? SqlErrors.translate(
                        table.database().name(),
                        cause,
                        "A mapper on " + table.name() + ", which its SQL should call ${table}")
                : new InvalidDataAccessApiUsageException(
                        "A mapper failed on " + table.name() + ": " + e.getMessage(), e);
    }

    private static <I> I proxy(Class<I> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
