package io.tieredstore.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lettuce.core.RedisClient;
import io.lettuce.core.api.sync.RedisCommands;
import io.tieredstore.devservices.LocalServer;
import io.tieredstore.devservices.LocalServers;
import io.tieredstore.devservices.SqlServer;
import io.tieredstore.support.TieredConfigurationException;
import io.tieredstore.test.Blog.AuditEntry;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.init.DataSourceInitializer;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestContextManager;

/** However a test is pointed at somebody's servers, what they hold stays. */
class ConfiguredServersTest {
    private static SqlServer sql;
    private static LocalServer redis;
    private static String url;
    private static JdbcTemplate jdbc;
    private static RedisClient client;
    private static RedisCommands<String, String> keys;

    @BeforeAll
    static void startTheirServers() {
        sql = LocalServers.sql(Optional.ofNullable(System.getenv("TIERED_DEVSERVICES_MYSQLD"))
                .map(Path::of)
                .orElse(null));
        redis = LocalServers.redis(null);
        url = sql.createDatabase("tiered");
        jdbc = new JdbcTemplate(new DriverManagerDataSource(url, sql.username(), sql.password()));
        jdbc.execute(
                "CREATE TABLE audit_entry_0000 (id BIGINT PRIMARY KEY, text MEDIUMTEXT) SELECT 1 AS id, 'theirs' AS text");
        client = RedisClient.create("redis://127.0.0.1:" + redis.port());
        keys = client.connect().sync();
        keys.set("theirs", "kept");
    }

    @AfterEach
    void theirData_isKept() {
        assertThat(jdbc.queryForList("SELECT text FROM audit_entry_0000", String.class))
                .containsExactly("theirs");
        assertThat(jdbc.queryForList("SHOW TABLES", String.class)).containsExactly("audit_entry_0000");
        assertThat(keys.get("theirs")).isEqualTo("kept");
    }

    @AfterAll
    static void stopTheirServers() {
        client.shutdown();
        redis.close();
        sql.close();
    }

    @SpringBootTest(properties = "tiered.databus.enabled=false")
    @AutoConfigureTestStore
    @ContextConfiguration(initializers = TheirEnvironment.class)
    static class WholeApplication {
        @Autowired
        Mailer mailer;

        @Autowired
        Blog.AuditEntries entries;

        @Autowired
        TestStore store;
    }

    static class TheirEnvironment implements ApplicationContextInitializer<ConfigurableApplicationContext> {
        @Override
        public void initialize(ConfigurableApplicationContext context) {
            context.getEnvironment()
                    .getPropertySources()
                    .addFirst(new SystemEnvironmentPropertySource(
                            "their-systemEnvironment",
                            Map.of("SPRING_DATASOURCE_URL", url, "SPRING_DATA_REDIS_PORT", redis.port())));
        }
    }

    @Test
    void inProperties_areReplaced_alsoForAWholeApplicationWithoutTheDatabus() throws Exception {
        var test = new WholeApplication();
        var manager = new TestContextManager(WholeApplication.class);
        manager.prepareTestInstance(test);
        try {
            test.entries.save(new AuditEntry(1L, "ours"));
            assertThat(test.entries.findById(1L)).isPresent();

            manager.beforeTestMethod(test, Object.class.getMethod("toString"));

            assertThat(test.entries.findById(1L)).isEmpty();
            assertThatThrownBy(test.store::awaitDatabus).hasMessageContaining("tiered.databus.enabled=false");
        } finally {
            manager.getTestContext().markApplicationContextDirty(null);
        }
    }

    @TieredTest
    static class Dynamic {
        @DynamicPropertySource
        static void theirs(DynamicPropertyRegistry properties) {
            properties.add("spring.datasource.url", () -> url);
            properties.add("spring.data.redis.port", redis::port);
        }
    }

    @Test
    void inDynamicProperties_areRefused() {
        assertRefused(new Dynamic(), "The test sets [spring.datasource.url, spring.data.redis.port]");
    }

    @TieredTest(properties = "tiered.devservices.enabled=false")
    static class NothingStarted {}

    @Test
    void withoutDevelopmentServices_isRefused() {
        assertRefused(new NothingStarted(), "No local server was started");
    }

    @TieredTest
    static class OwnDetails {
        @TestConfiguration
        static class Theirs {
            @Bean
            JdbcConnectionDetails details() {
                return new JdbcConnectionDetails() {
                    @Override
                    public String getJdbcUrl() {
                        return url;
                    }

                    @Override
                    public String getUsername() {
                        return sql.username();
                    }

                    @Override
                    public String getPassword() {
                        return sql.password();
                    }
                };
            }
        }
    }

    @Test
    void inConnectionDetails_areRefused() {
        assertRefused(new OwnDetails(), "No local server was started for spring.datasource.url");
    }

    @TieredTest(properties = "spring.sql.init.schema-locations=classpath:from-scratch.sql")
    static class OwnDataSource {
        @TestConfiguration
        static class Theirs {
            @Bean
            DataSource dataSource() {
                return DataSourceBuilder.create()
                        .url(url)
                        .username(sql.username())
                        .password(sql.password())
                        .build();
            }
        }
    }

    @Test
    void inADataSourceBean_areRefused_beforeAScriptRunsThere() {
        assertRefused(new OwnDataSource(), "'dataSource' leads to another database");
    }

    @TieredTest
    static class SecondDataSource {
        @TestConfiguration
        static class Theirs {
            @Bean(defaultCandidate = false)
            DataSource reports() {
                return new DriverManagerDataSource(url, sql.username(), sql.password());
            }

            @Bean
            DataSourceInitializer reportTables(@Qualifier("reports") DataSource reports) {
                var initializer = new DataSourceInitializer();
                initializer.setDataSource(reports);
                initializer.setDatabasePopulator(
                        new ResourceDatabasePopulator(new ClassPathResource("from-scratch.sql")));
                return initializer;
            }
        }
    }

    @Test
    void inASecondDataSource_areRefused_beforeAScriptRunsThere() {
        assertRefused(new SecondDataSource(), "'reports' leads to another database");
    }

    @TieredTest(properties = "tiered.databus.enabled=false")
    static class WrappedDataSource {
        @TestConfiguration
        static class Ours {
            @Bean(defaultCandidate = false)
            DataSource wrapper(DataSource pool) {
                return new DelegatingDataSource(pool);
            }
        }
    }

    @Test
    void wrapperOfTheLocalDataSource_isAccepted() {
        TestContext test = new TestContextManager(WrappedDataSource.class).getTestContext();

        assertThat(test.getApplicationContext().containsBean("wrapper")).isTrue();
        test.markApplicationContextDirty(null);
    }

    @TieredTest(properties = "spring.main.lazy-initialization=true")
    static class OwnRedis {
        @TestConfiguration
        static class Theirs {
            @Bean
            ApplicationRunner cleanStart(StringRedisTemplate template) {
                return arguments -> template.delete("theirs");
            }

            @Bean
            LettuceConnectionFactory connections() {
                return new LettuceConnectionFactory("127.0.0.1", redis.port());
            }
        }
    }

    @Test
    void inARedisBean_areRefused_beforeRunnersRun() {
        assertRefused(new OwnRedis(), "leads to another Redis");
    }

    private static void assertRefused(Object test, String cause) {
        assertThatThrownBy(() -> new TestContextManager(test.getClass())
                        .beforeTestMethod(test, Object.class.getMethod("toString")))
                .rootCause()
                .isInstanceOf(TieredConfigurationException.class)
                .hasMessageContainingAll(cause, "Nothing was erased");
    }
}
