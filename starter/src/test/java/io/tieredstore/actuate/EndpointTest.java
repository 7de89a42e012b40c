package io.tieredstore.actuate;

import static io.tieredstore.testing.Instance.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.actuate.Blog.Account;
import io.tieredstore.actuate.Blog.Accounts;
import io.tieredstore.actuate.Blog.Post;
import io.tieredstore.actuate.Blog.Posts;
import io.tieredstore.autoconfigure.TieredActuatorAutoConfiguration;
import io.tieredstore.engine.Engine;
import io.tieredstore.ops.TieredOperations;
import io.tieredstore.routing.Routing;
import io.tieredstore.support.Closer;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.TcpProxy;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import tools.jackson.databind.JsonNode;

/** Two instances of one store: one with the defaults, and one with write access and values. */
class EndpointTest {

    private static final String PASSWORD = "hunter2";
    private static final Closer CLOSER = new Closer();

    private static Blog blog;
    private static TcpProxy proxy;
    private static Instance plain;
    private static Instance open;

    private final Client reader = new Client(plain);
    private final Client writer = new Client(open);

    @BeforeAll
    static void start() {
        blog = new Blog();
        String user = "user_" + blog.east.name();
        blog.east.sql().execute("CREATE USER " + user + " IDENTIFIED BY '" + PASSWORD + "'");
        blog.east.sql().execute("GRANT ALL ON *.* TO " + user);
        proxy = CLOSER.add(TcpProxy.to(blog.west.port()));
        plain = CLOSER.add(blog.exposed()
                .withBeans(Blog.NoSecurity.class)
                .with("tiered.databases.west.url", blog.west.via(proxy.port()).url() + "&password=" + PASSWORD)
                .with("tiered.databases.west.username", user)
                .with("tiered.databases.west.password", PASSWORD)
                .with("spring.jackson.property-naming-strategy", "SNAKE_CASE")
                .start());
        open = CLOSER.add(blog.exposed()
                .withBeans(Blog.NoSecurity.class)
                .with("management.endpoint.tiered.access", "unrestricted")
                .with("tiered.console.show-values", true)
                .startProven());
    }

    @AfterAll
    static void stop() {
        CLOSER.close();
    }

    @Test
    void endpoint_notExposed_isNotThere() {
        try (Instance hidden =
                blog.application().withBeans(Blog.NoSecurity.class).start()) {
            Stream.of("", "/console", "/console.js", "/activity")
                    .forEach(path -> new Client(hidden).get(path).expect(404));
        }
    }

    @Test
    void start_withoutActuator_addsNothing() {
        new WebApplicationContextRunner()
                .withClassLoader(
                        new FilteredClassLoader("org.springframework.boot.actuate", "org.springframework.boot.health"))
                .withInitializer(
                        context -> context.getBeanFactory().registerSingleton("engine", plain.get(Engine.class)))
                .withPropertyValues("management.endpoints.web.exposure.include=*")
                .withConfiguration(AutoConfigurations.of(TieredActuatorAutoConfiguration.class))
                .run(context -> assertThat(context)
                        .hasSingleBean(TieredActuatorAutoConfiguration.class)
                        .doesNotHaveBean("tieredEndpoint")
                        .doesNotHaveBean("tieredHealthIndicator"));
    }

    @Test
    void writes_byDefault_areRefused() {
        assertThat(reader.get("/access").json().get("writable").asBoolean()).isFalse();
        assertThat(reader.get("").expect(200).json().get("post")).isEmpty();
        JsonNode writes = writer.get("").json().get("post");

        assertThat(writes).hasSizeGreaterThan(10);
        for (JsonNode path : writes) {
            reader.post("/" + path.asString(), "{}").expect(405);
            reader.get("/" + path.asString()).expect(404);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"text/plain", "application/x-www-form-urlencoded", "multipart/form-data; boundary=x"})
    void write_ofATypeThatAFormCanSend_isRefused(String type) {
        int status = writer.with("Content-Type", type)
                .post("/degrade?entity=post&mode=off", "")
                .response()
                .statusCode();

        assertThat(status).isBetween(400, 415);
        assertThat(reader.get("/modes").json().get("post").asString()).isEqualTo("NORMAL");
    }

    @Test
    void console_served_hasAStrictPolicyAndOnlyItsOwnFiles() {
        Client.Answer page = reader.with("Accept", "text/html").get("/console").expect(200);

        assertThat(page.header("Content-Type")).startsWith("text/html");
        assertThat(page.header("Content-Security-Policy"))
                .contains("default-src 'none'", "frame-ancestors 'none'")
                .doesNotContain("unsafe");
        assertThat(reader.get("/console.js").header("Content-Type")).startsWith("text/javascript");
        assertThat(reader.get("/nothing.js").expect(404).text()).contains("Use one of");
        reader.get("/Api.class").expect(404);
    }

    @Test
    void rows_byDefault_showTheirIdsAsTextAndNoValue() {
        Long id =
                open.get(Posts.class).save(new Post(null, 1, Blog.SECRET_VALUE)).id();
        open.get(Accounts.class).save(new Account("ann", Blog.SECRET_VALUE));
        eventually().until(() -> reader.get("/listeners").json().at("/0/parked").asInt() == 1);

        JsonNode found = reader.get("/locate?entity=post&id=" + id).expect(200).json();
        assertThat(id).isGreaterThan(1L << 53);
        assertThat(found.get("id").stringValue()).isEqualTo(id.toString());
        assertThat(found.get("stored").asBoolean()).isTrue();
        assertThat(found.toString()).doesNotContain(Blog.SECRET_VALUE);
        JsonNode parked = reader.get("/listeners").json().at("/0/oldestParked/0");
        assertThat(parked.get("id").stringValue()).isEqualTo("ann");
        assertThat(parked.get("error").stringValue()).isEqualTo("java.lang.IllegalStateException");

        assertThat(writer.get("/locate?entity=post&id=" + id)
                        .json()
                        .at("/row/text")
                        .asString())
                .isEqualTo(Blog.SECRET_VALUE);
        assertThat(writer.get("/listeners").text()).contains("Cannot send " + Blog.SECRET_VALUE);
        assertThat(writer.post("/inspect", "{}").expect(200).text()).contains("parked-changes");
        assertThat(reader.get("/findings").text()).contains("parked-changes");
        assertThat(writer.post("/discard", "{'listener': 'welcome-mail', 'id': 'ann'}")
                        .json()
                        .get("discarded")
                        .asInt())
                .isEqualTo(1);
        assertThat(reader.get("/audit").json().at("/0/action").asString()).contains("Discarded 1");
    }

    @Test
    void views_withADatabaseDown_answerOrSayWhyButShowNoPassword() {
        proxy.refuse();
        try {
            var inspection = CompletableFuture.supplyAsync(
                    () -> plain.get(TieredOperations.class).inspect());
            String id = Stream.of("a", "b", "c", "d", "e")
                    .filter(key -> Routing.shardOf(key, 2) == 1)
                    .findFirst()
                    .orElseThrow();

            assertThat(reader.get("/locate?entity=account&id=" + id).expect(503).text())
                    .contains("west")
                    .doesNotContain(PASSWORD);
            inspection.join();
            assertThat(reader.get("/findings").text()).contains("database-down");
            for (JsonNode path : reader.get("").json().get("get")) {
                Client.Answer answer = reader.get("/" + path.asString());
                assertThat(answer.response().statusCode()).as(path.asString()).isIn(200, 400);
                assertThat(answer.text()).doesNotContain(PASSWORD, "jdbc:");
            }
        } finally {
            proxy.restore();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            /locate?entity=nobody&id=1     |                                                            | Use one of [account, post
            /locate?entity=post&id=abc     |                                                            | is no id of 'post'
            /locate?entity=post            |                                                            | id is missing
            /locate?entity=post&id=1&id=2  |                                                            | Give it once
            /jobs?state=open               |                                                            | no argument 'state'
            /job?id=99999999999999999999   |                                                            | Give a whole number
            /capacity?rowsPerYear=9&period=week |                                                       | Give one of [NONE
            /missing-sql?from=soon&to=later |                                                           | Give a date
            /start   | {'kind': 'shuffle'}                                                              | Give one of [move, split
            /start   | {'kind': 'move', 'entity': 'post', 'peroid': 202701, 'to': 'west'}               | no argument 'peroid' here. Use entity, period
            /start   | {'kind': 'move', 'entity': 'post', 'shard': '', 'to': 'west'}                    | Give a whole number
            /start   | {'kind': 'move', 'entity': 'post', 'shard': null, 'to': 'west'}                  | shard is null
            /start   | {'kind': 'move', 'entity': 'post', 'shard': 0, 'to': 'north'}                    | Use one of [east, west]
            /start   | {'kind': 'split', 'entity': 'account', 'shards': 4, 'rowsPerSecond': 0}          | Use 1 or more
            /plan    | {'kind': 'split', 'entity': 'account', 'shards': 2.5}                            | Give a whole number
            /approve | {'id': 123456}                                                                   | no job 123456
            /degrade | {'entity': 'post', 'mode': 'slow'}                                               | Give one of [NORMAL
            /replay  | {'listener': 'nobody'}                                                           | Use one of [welcome-mail]
            /resize-local-cache | {'size': 256}                                                         | such as 256MB
            /inspect            | {'path': 'resize-local-cache'}                                        | path
            /resize-local-cache | {'size': 'large'}                                                     | such as 256MB
            """)
    void request_withBadInput_getsCauseAndRemedyAndChangesNothing(String path, String body, String message) {
        String before = writer.get("/audit").text();

        Client.Answer answer = body == null ? writer.get(path) : writer.post(path, body);

        assertThat(answer.expect(400).json().get("message").asString()).contains(message);
        assertThat(writer.get("/audit").text()).isEqualTo(before);
    }

    @Test
    void request_withABodyThatIsNoFlatJson_isRefused() {
        writer.post("/start", "{").expect(400);
        writer.post("/start", "{'kind': ['move']}").expect(400);
    }

    @Test
    void operations_overHttp_takeEffectOnTheOtherInstance() {
        writer.post("/degrade", "{'entity': 'account', 'mode': 'read-only'}").expect(200);
        assertThat(reader.get("/modes").json().get("account").asString()).isEqualTo("READ_ONLY");
        writer.post("/degrade", "{'entity': 'account', 'mode': 'normal'}").expect(200);
        eventually().ignoreExceptions().until(() -> plain.get(Accounts.class).save(new Account("bob", "")) != null);

        writer.post("/resize-local-cache", "{'size': '16MB'}").expect(200);
        eventually().until(() -> reader.get("/local-cache").json().get("limit").asLong() == 16 << 20);
        writer.post("/resize-local-cache", "{}").expect(200);

        assertThat(reader.get("/capacity?rowsPerYear=1000000000&period=month")
                        .json()
                        .get("shards")
                        .asInt())
                .isEqualTo(4);
        assertThat(reader.get("/activity").json().at("/reads/0").has("localBytes"))
                .isTrue();
    }

    @Test
    void write_underSpringSecurity_needsALoginAndTheTokenAndIsAudited() {
        try (Instance secured = blog.exposed()
                .withBeans(Blog.Security.class)
                .with("management.endpoint.tiered.access", "unrestricted")
                .start()) {
            Client client = new Client(secured).with("Accept", "application/json");
            String request = "{'index': 'post_by_author_id'}";
            client.get("/activity").expect(401);
            client.get("/console").expect(401);

            client.with("Authorization", "Basic " + Base64.getEncoder().encodeToString("ann:test".getBytes(UTF_8)));
            assertThat(client.post("/rebuild-index", request).response().statusCode())
                    .isIn(401, 403);

            JsonNode csrf = client.get("/access").expect(200).json().get("csrf");
            client.with(csrf.get("header").asString(), csrf.get("token").asString())
                    .post("/rebuild-index", request)
                    .expect(200);
            assertThat(client.get("/audit").json().at("/0/actor").asString()).isEqualTo("ann");
        }
    }
}
