package io.tieredstore.coexistence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.tracing.test.simple.SimpleSpan;
import io.micrometer.tracing.test.simple.SimpleTracer;
import io.tieredstore.devservices.LocalServer;
import io.tieredstore.repository.EnableTieredRepositories;
import jakarta.persistence.EntityManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.apache.ibatis.session.SqlSessionFactory;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

@ExtendWith(OutputCaptureExtension.class)
class CoexistenceTest {
    private static final Servers.Database DATABASE = Servers.Database.create();

    private static LocalServer redis;
    private static ConfigurableApplicationContext shop;
    private static String startUpLog;

    private final Purchases purchases = shop.getBean(Purchases.class);
    private final Customers customers = shop.getBean(Customers.class);
    private final Ledger ledger = shop.getBean(Ledger.class);
    private final TransactionTemplate transaction = shop.getBean(TransactionTemplate.class);

    @BeforeAll
    static void start(CapturedOutput output) {
        redis = Servers.newRedis();
        shop = SpringApplication.run(Shop.class, DATABASE.arguments(redis));
        startUpLog = output.getAll();
        await().atMost(Duration.ofSeconds(60))
                .until(() -> shop.getBean(MeterRegistry.class).get("tiered.cache.proven").gauges().stream()
                        .allMatch(gauge -> gauge.value() == 1));
    }

    @AfterAll
    static void stop() {
        shop.close();
        redis.close();
    }

    @Test
    void beans_areThoseOfTheApplicationWithoutTieredStore() {
        try (var without = SpringApplication.run(
                Shop.class,
                DATABASE.arguments(
                        redis,
                        "--spring.main.lazy-initialization=true",
                        "--spring.autoconfigure.exclude=io.tieredstore.autoconfigure.TieredAutoConfiguration"))) {
            assertThat(without.getBeanNamesForType(Purchases.class)).isEmpty();
            assertThat(without.getBeanNamesForType(Products.class))
                    .as("claimed by JPA")
                    .isEmpty();
            assertThat(shop.getBeanDefinitionNames()).contains(without.getBeanDefinitionNames());
            for (Class<?> type : List.of(
                    DataSource.class,
                    PlatformTransactionManager.class,
                    RedisConnectionFactory.class,
                    SqlSessionFactory.class,
                    SecurityFilterChain.class,
                    Flyway.class)) {
                assertThat(shop.getBeanNamesForType(type)).hasSize(1).isEqualTo(without.getBeanNamesForType(type));
            }
        }
        assertThat(shop.getBean(PlatformTransactionManager.class)).isInstanceOf(JpaTransactionManager.class);
    }

    @Test
    void repositories_goToTheirOwnModules_andOnlyAStrayIsLogged() {
        shop.getBean(Carts.class).save(new Cart("a", 2));
        Product product = shop.getBean(Products.class).save(new Product());

        assertThat(shop.getBean(Carts.class).findById("a")).contains(new Cart("a", 2));
        transaction.executeWithoutResult(
                status -> shop.getBean(EntityManager.class).find(Product.class, product.id).name = "by JPA");
        await().until(() -> "by JPA"
                .equals(shop.getBean(Products.class).findById(product.id).orElseThrow().name));
        assertThat(startUpLog)
                .doesNotContain("Could not safely identify")
                .containsOnlyOnce("No Spring Data module has claimed")
                .contains("has claimed " + Strays.class.getName());
    }

    @EnableTieredRepositories
    static class SearchBeforeJpas {}

    @Test
    void repositoryOfAJpaEntity_foundBeforeJpaSearches_isStillOurs() {
        Product product = shop.getBean(Products.class).save(new Product());

        try (var other = new SpringApplication(Shop.class, SearchBeforeJpas.class)
                .run(DATABASE.arguments(redis, "--spring.main.lazy-initialization=true"))) {
            assertThat(other.getBeanNamesForType(Products.class)).containsExactly("products");
            assertThat(other.getBean(Products.class).existsById(product.id)).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void jpasTransaction_commitsOrRollsBackAll_andTheCachesAreRightAtOnce(boolean commit) {
        long id = purchases.save(new Purchase(null, "old")).id();
        assertThat(itemOf(id)).isEqualTo("old");

        transaction.executeWithoutResult(status -> {
            customers.save(new Customer(id, "Ann"));
            ledger.book(id);
            purchases.save(new Purchase(id, "new"));
            shop.getBean(Likes.class).incrementLikes(id, 1);

            assertThat(itemOf(id)).isEqualTo("new");
            assertThat(CompletableFuture.supplyAsync(() -> itemOf(id)).join()).isEqualTo("old");
            if (!commit) {
                status.setRollbackOnly();
            }
        });

        assertThat(itemOf(id)).isEqualTo(commit ? "new" : "old");
        assertThat(List.of(
                        customers.existsById(id),
                        ledger.has(id),
                        shop.getBean(Likes.class).existsById(id)))
                .containsOnly(commit);
    }

    @Test
    void jpasTransaction_isOnTheSameConnection_soAFlushThatFailsAtCommitUndoesTheWrite() {
        long id = purchases.save(new Purchase(null, "old")).id();

        assertThatThrownBy(() -> transaction.executeWithoutResult(status -> {
                    purchases.save(new Purchase(id, "new"));
                    assertThat(itemsInSql(shop.getBean(JdbcTemplate.class), id)).containsExactly("new");
                    customers.save(new Customer(id, "A name that is too long for its column"));
                }))
                .isInstanceOf(DataIntegrityViolationException.class);

        assertThat(itemOf(id)).isEqualTo("old");
        assertThat(itemsInSql(DATABASE.admin(), id)).containsExactly("old");
    }

    private static List<String> itemsInSql(JdbcTemplate sql, long id) {
        return sql.queryForList(
                "SELECT item FROM purchase_0000 WHERE id = ? UNION SELECT item FROM purchase_0001 WHERE id = ?",
                String.class,
                id,
                id);
    }

    private String itemOf(long id) {
        return purchases.findById(id).orElseThrow().item();
    }

    @Test
    void databus_followsTheServerOfTheConnectionDetails_andATracerSeesTheTier() {
        long id = purchases.save(new Purchase(null, "old")).id();
        await().until(() ->
                itemOf(id).equals("old") && lastSpan().getTags().get("tier").equals("local"));
        assertThat(lastSpan().getName()).isEqualTo("Purchases.findById");

        List.of("purchase_0000", "purchase_0001")
                .forEach(
                        table -> DATABASE.admin().update("UPDATE " + table + " SET item = 'by hand' WHERE id = ?", id));

        await().atMost(Duration.ofSeconds(5)).until(() -> itemOf(id).equals("by hand"));
    }

    private static SimpleSpan lastSpan() {
        return shop.getBean(SimpleTracer.class).getSpans().getLast();
    }

    @Test
    void mapperOnATable_runsOnTheMyBatisVersionOfItsStarter() {
        long id = purchases.save(new Purchase(null, "tea")).id();

        assertThat(purchases.<Purchases.Items, String>onTable(id, Purchases.Items.class, items -> items.of(id)))
                .contains("tea");
    }

    @Test
    void flyway_migratesFirst_evenIfNothingElseWaitsForIt() {
        var empty = Servers.Database.create();
        var application = new SpringApplication(Shop.class);
        application.addInitializers((GenericApplicationContext context) -> context.registerBean(
                "early",
                Long.class,
                () -> context.getBean(Purchases.class)
                        .save(new Purchase(null, "first"))
                        .id()));

        try (var withoutJpa = application.run(
                empty.arguments(
                        redis,
                        "--spring.main.web-application-type=none",
                        "--tiered.databus.enabled=false",
                        "--spring.autoconfigure.exclude=org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration,org.springframework.boot.data.jpa.autoconfigure.DataJpaRepositoriesAutoConfiguration"))) {
            assertThat(withoutJpa.getBean(Flyway.class).info().applied())
                    .extracting(migration -> migration.getScript())
                    .containsExactly("V1__shop.sql");
            assertThat(itemsInSql(empty.admin(), withoutJpa.getBean("early", Long.class)))
                    .containsExactly("first");
        }
    }

    @Test
    void securitysDefaultChain_guardsEverythingButHealth() throws Exception {
        assertThat(status("/actuator/health", "")).isEqualTo(200);
        assertThat(status("/actuator/tiered", "")).isEqualTo(401);
        assertThat(status("/anything", "")).isEqualTo(401);
        assertThat(status("/actuator/tiered", "user:shop")).isEqualTo(200);
    }

    private static int status(String path, String account) throws Exception {
        var request = HttpRequest.newBuilder(
                URI.create("http://127.0.0.1:" + shop.getEnvironment().getProperty("local.server.port") + path));
        if (!account.isEmpty()) {
            request.header(
                    "Authorization",
                    "Basic " + Base64.getEncoder().encodeToString(account.getBytes(StandardCharsets.UTF_8)));
        }
        return HttpClient.newHttpClient()
                .send(request.build(), HttpResponse.BodyHandlers.discarding())
                .statusCode();
    }
}
