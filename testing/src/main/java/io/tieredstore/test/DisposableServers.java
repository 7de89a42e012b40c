package io.tieredstore.test;

import com.zaxxer.hikari.HikariDataSource;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.sync.RedisCommands;
import io.tieredstore.devservices.DevServices;
import io.tieredstore.engine.Engine;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.Table;
import io.tieredstore.support.TieredConfigurationException;
import java.sql.DatabaseMetaData;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.awaitility.Awaitility;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.support.JdbcUtils;
import org.springframework.jdbc.support.MetaDataAccessException;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * The servers that the development services started for this context. All that erases goes through this class's own connections,
 * to the addresses that they reported, so no setting or bean of the application can aim it elsewhere.
 */
final class DisposableServers implements AutoCloseable {
    private static final String WHICH_DATABASE = "SELECT CONCAT_WS(' ', @@hostname, @@port, @@server_id, DATABASE())";
    private static final Pattern IN_MEMORY = Pattern.compile("jdbc:(h2|hsqldb|derby):mem");

    private final String serverUrl;
    private final SingleConnectionDataSource connection;
    private final JdbcTemplate sql;
    private final RedisClient client;
    private final RedisCommands<String, String> redis;

    DisposableServers(ConfigurableEnvironment environment) {
        List<String> configured = ServerProperties.leftIn(environment);
        if (!configured.isEmpty()) {
            throw refusal("The test sets " + configured);
        }
        String url = started(environment, "spring.datasource.url");
        String host = started(environment, "spring.data.redis.host");
        this.serverUrl = url.substring(0, url.lastIndexOf('/') + 1);
        this.connection = new SingleConnectionDataSource(
                url + "?allowMultiQueries=true",
                started(environment, "spring.datasource.username"),
                started(environment, "spring.datasource.password"),
                true);
        this.sql = new JdbcTemplate(connection);
        // Outside the binlog, so that listeners do not hear of it.
        sql.execute(
                "SET sql_log_bin = 0, foreign_key_checks = 0, innodb_lock_wait_timeout = 10, lock_wait_timeout = 10");
        this.client = RedisClient.create(
                RedisURI.create(host, Integer.parseInt(started(environment, "spring.data.redis.port"))));
        this.redis = client.connect().sync();
    }

    private static String started(ConfigurableEnvironment environment, String property) {
        PropertySource<?> services = environment.getPropertySources().get(DevServices.PROPERTY_SOURCE);
        Object value = services == null ? null : services.getProperty(property);
        if (value == null) {
            throw refusal("No local server was started for " + property
                    + ", because of a connection details bean or tiered.devservices.enabled=false");
        }
        return value.toString();
    }

    /** Refuses a data source that leads to another server, before a script, a migration or Hibernate can drop a table there. */
    void check(String bean, DataSource dataSource) {
        String url = urlOf(bean, dataSource);
        if (!url.startsWith(serverUrl) && !IN_MEMORY.matcher(url).lookingAt()) {
            throw refusal("The DataSource bean '" + bean + "' leads to another database");
        }
    }

    // A pool is asked for its setting, so that it need not connect.
    private static String urlOf(String bean, DataSource dataSource) {
        if (dataSource instanceof HikariDataSource pool && pool.getJdbcUrl() != null) {
            return pool.getJdbcUrl();
        }
        try {
            return Objects.toString(JdbcUtils.extractDatabaseMetaData(dataSource, DatabaseMetaData::getURL), "");
        } catch (MetaDataAccessException e) {
            throw refusal("The DataSource bean '" + bean + "' cannot connect, so it may lead to another database");
        }
    }

    /** Refuses an engine that a bean of the application has led to other servers. */
    void checkUsedBy(Engine engine) {
        String database = sql.queryForObject(WHICH_DATABASE, String.class);
        for (Database used : engine.infrastructure().catalog().databases().all()) {
            if (!used.work()
                    .query(Sql.of(WHICH_DATABASE), row -> row.getString(1))
                    .contains(database)) {
                throw refusal("The application's DataSource bean leads to another database");
            }
        }
        String server = redis.info("server");
        List<Properties> used = Awaitility.await("the application's connection to Redis")
                .pollDelay(Duration.ZERO)
                .ignoreException(TransientDataAccessResourceException.class)
                .until(engine.infrastructure().caches()::redisInfo, servers -> !servers.isEmpty());
        if (!used.stream().allMatch(info -> server.contains("run_id:" + info.getProperty("run_id")))) {
            throw refusal("The application's connection factory bean leads to another Redis");
        }
    }

    private static TieredConfigurationException refusal(String cause) {
        return new TieredConfigurationException(
                cause
                        + ". @TieredTest and @AutoConfigureTestStore empty the store before each test, and so run only on servers that they have started. Nothing was erased.",
                "Remove that from the test, or use a plain @SpringBootTest to run on your own servers.");
    }

    /** Empties these tables, the parked changes and all of Redis. */
    void erase(Stream<Table> tables) {
        // TRUNCATE makes a new file for each table, which is far slower for the few rows of a test.
        String deletes = Stream.concat(tables.map(Table::quoted), Stream.of("tiered_parked"))
                .map(table -> "DELETE FROM " + table)
                .collect(Collectors.joining(";"));
        new TransactionTemplate(new DataSourceTransactionManager(connection))
                .executeWithoutResult(status -> sql.execute(deletes));
        redis.flushall();
    }

    @Override
    public void close() {
        client.shutdown(Duration.ZERO, Duration.ofSeconds(2));
        connection.destroy();
    }
}
