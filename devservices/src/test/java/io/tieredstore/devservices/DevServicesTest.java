package io.tieredstore.devservices;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.JdbcConnectionDetails;
import org.springframework.boot.jdbc.autoconfigure.JdbcTemplateAutoConfiguration;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.context.DynamicPropertyRegistrar;
import org.springframework.test.context.support.DynamicPropertyRegistrarBeanInitializer;

@ExtendWith(OutputCaptureExtension.class)
class DevServicesTest {

    // No test that sets these creates a client.
    private static final String OWN_SQL = "spring.datasource.url=unused";
    private static final String OWN_REDIS = "spring.data.redis.host=unused";

    @AfterEach
    void noProcessIsLeft() {
        await().untilAsserted(
                        () -> assertThat(ProcessHandle.current().children()).isEmpty());
    }

    @Test
    void startsEmbeddedServersAndOverridesStrayCredentials(CapturedOutput output) {
        try (var context =
                run(Clients.class, "spring.datasource.password=secret", "spring.data.redis.password=secret")) {
            assertThat(sqlVersion(context)).contains("MariaDB");
            assertThat(increment(context)).isEqualTo(1);
            assertThat(property(context, "tiered.memcached.servers")).isNull();
            assertThat(output)
                    .contains(property(context, "spring.datasource.url") + " (user root, no password)")
                    .contains("Redis at 127.0.0.1:" + property(context, "spring.data.redis.port"))
                    .doesNotContain("secret");
        }
    }

    @Test
    void runsBinariesNamedByEnvironment() {
        Map<String, Object> variables = Map.of(
                "TIERED_DEVSERVICES_MYSQLD", Binaries.mysqld().toString(),
                "TIERED_DEVSERVICES_REDISSERVER", Binaries.redisServer().toString(),
                "TIERED_DEVSERVICES_MEMCACHED", Binaries.memcached().toString());
        try (var context = run(Clients.class, variables)) {
            assertThat(sqlVersion(context)).isNotBlank();
            assertThat(increment(context)).isEqualTo(1);
            assertThat(property(context, "tiered.memcached.servers")).matches("127\\.0\\.0\\.1:\\d+");
            assertThat(ProcessHandle.current().children())
                    .noneMatch(child -> child.info().command().orElse("").contains("tiered-mariadb-"));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "spring.datasource.url, spring.data.redis.host",
        "spring.datasource.jndi-name, spring.data.redis.port",
        "spring.datasource.hikari.jdbcUrl, spring.data.redis.url",
        "tiered.databases.main.url, spring.data.redis.sentinel.master",
        "tiered.databases.main.replicas[0], spring.data.redis.cluster.nodes[0]",
        "spring.datasource.url, spring.data.redis.masterreplica.nodes"
    })
    void startsNothingThatPropertiesConfigure(String sql, String redis) {
        assertStartsNothing(run(
                Empty.class,
                sql + "=unused",
                redis + "=unused",
                "tiered.memcached.servers=unused",
                "tiered.devservices.memcached=unused"));
    }

    @Test
    void startsNothingThatVariablesConfigure() {
        assertStartsNothing(run(
                Empty.class,
                Map.of(
                        "SPRING_DATASOURCE_JNDI_NAME", "unused",
                        "SPRING_DATA_REDIS_CLUSTER_NODES_0", "unused",
                        "TIERED_DEVSERVICES_REDIS_SERVER", "unused")));
    }

    @ParameterizedTest
    @ValueSource(classes = {OwnConnectionDetails.class, LateProperties.class})
    void startsNothingThatBeansConfigure(Class<?> configuration) {
        assertStartsNothing(run(configuration));
    }

    @Test
    void startsNothingWhenDisabled() {
        assertStartsNothing(run(Empty.class, "tiered.devservices.enabled=false"));
    }

    @Test
    void startsWhatLatePropertiesLeaveOut() {
        try (var context = run(LateSqlOnly.class)) {
            assertThat(property(context, "spring.datasource.url")).isEqualTo("unused");
            assertThat(increment(context)).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"tiered.devservices.mysql", "tiered.devservices.redis.server"})
    void misspeltPropertyStopsStartUp(String name) {
        assertThatIllegalStateException()
                .isThrownBy(() -> run(Empty.class, name + "=x"))
                .withMessageContainingAll("Unknown property " + name + ".", "redis-server");
    }

    @Test
    void missingBinaryGetsBootsShortReport(CapturedOutput output) {
        assertThatIllegalStateException()
                .isThrownBy(() -> run(
                        Empty.class,
                        OWN_SQL,
                        "tiered.devservices.redis-server=no-such-redis",
                        "logging.level.org.springframework.boot.diagnostics=error"));
        assertThat(output.getAll())
                .containsSubsequence("Description:", "no-such-redis is not an executable file", "Action:");
    }

    @Test
    void misspeltVariableStopsStartUp() {
        assertThatIllegalStateException()
                .isThrownBy(() -> run(Empty.class, Map.of("TIERED_DEVSERVICES_MEMCACHE", "x"), OWN_SQL, OWN_REDIS))
                .withMessageContaining("tiered.devservices.memcache.");
    }

    @Test
    void stopsServersWhenBeanFails(CapturedOutput output) {
        assertThatThrownBy(() -> run(Broken.class, OWN_SQL)).hasRootCauseMessage("broken");
        assertThat(output).contains("Started Redis");
    }

    @Test
    void stopsOtherServersWhenOneFails(CapturedOutput output) {
        assertThatIllegalStateException()
                .isThrownBy(() -> run(Empty.class, "tiered.devservices.mysqld=no-such-binary"))
                .withMessageContaining("no-such-binary is not an executable file");
        assertThat(output).contains("Started Redis");
    }

    private static void assertStartsNothing(ConfigurableApplicationContext context) {
        try (context) {
            assertThat(context.getEnvironment().getPropertySources().get(DevServices.PROPERTY_SOURCE))
                    .isNull();
            assertThat(ProcessHandle.current().children()).isEmpty();
        }
    }

    private static ConfigurableApplicationContext run(Class<?> configuration, String... properties) {
        return run(configuration, Map.of(), properties);
    }

    /** The variables take the place of the real ones, which may point at binaries or servers. */
    private static ConfigurableApplicationContext run(
            Class<?> configuration, Map<String, Object> variables, String... properties) {
        String name = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
        StandardEnvironment environment = new StandardEnvironment();
        environment.getPropertySources().replace(name, new SystemEnvironmentPropertySource(name, variables));
        return new SpringApplicationBuilder(configuration)
                .environment(environment)
                .bannerMode(Banner.Mode.OFF)
                .logStartupInfo(false)
                .properties("logging.level.org.springframework=off")
                .properties(properties)
                .run();
    }

    private static String property(ConfigurableApplicationContext context, String name) {
        return context.getEnvironment().getProperty(name);
    }

    private static String sqlVersion(ConfigurableApplicationContext context) {
        return context.getBean(JdbcTemplate.class).queryForObject("SELECT VERSION()", String.class);
    }

    private static Long increment(ConfigurableApplicationContext context) {
        // Guards against talking to a Redis that happens to run on the default port.
        assertThat(property(context, "spring.data.redis.port")).isNotNull();
        return context.getBean(StringRedisTemplate.class).opsForValue().increment("visits");
    }

    static class Empty {}

    @ImportAutoConfiguration({
        DataSourceAutoConfiguration.class,
        JdbcTemplateAutoConfiguration.class,
        DataRedisAutoConfiguration.class
    })
    static class Clients {}

    @Lazy
    static class OwnConnectionDetails {

        @Bean
        JdbcConnectionDetails sql() {
            throw new AssertionError("must not be created");
        }

        @Bean
        DataRedisConnectionDetails redis() {
            throw new AssertionError("must not be created");
        }
    }

    static class LateSql {

        @Bean
        DynamicPropertyRegistrarBeanInitializer registrars() {
            return new DynamicPropertyRegistrarBeanInitializer();
        }

        @Bean
        DynamicPropertyRegistrar sql() {
            return registry -> registry.add("spring.datasource.url", () -> "unused");
        }
    }

    @ImportAutoConfiguration(DataRedisAutoConfiguration.class)
    static class LateSqlOnly extends LateSql {}

    static class LateProperties extends LateSql {

        @Bean
        DynamicPropertyRegistrar redis() {
            return registry -> registry.add("spring.data.redis.port", () -> {
                throw new AssertionError("must not be read");
            });
        }
    }

    static class Broken {

        @Bean
        Object broken() {
            throw new IllegalStateException("broken");
        }
    }
}
