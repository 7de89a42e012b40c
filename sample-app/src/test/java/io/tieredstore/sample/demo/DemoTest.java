package io.tieredstore.sample.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tieredstore.sample.HttpTest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import tools.jackson.databind.JsonNode;

class DemoTest extends HttpTest {

    @BeforeEach
    void awaitDatabus() {
        await().atMost(Duration.ofSeconds(60))
                .pollDelay(Duration.ZERO)
                .until(() -> get("/demo/databus").body().get("following").asBoolean());
    }

    @Test
    void seed_onASeededStore_addsNothing(@Autowired Seed seed) {
        JsonNode cast = get("/demo/cast").expect(200).body();

        seed.afterSingletonsInstantiated();

        assertThat(get("/demo/cast").body()).isEqualTo(cast);
        assertThat(walk("/accounts/" + cast.at("/accounts/1/id").stringValue() + "/posts", 20).stream()
                        .map(post -> post.get("text").stringValue()))
                .hasSameSizeAs(seed.members().get(1).posts());
    }

    @Test
    void serverTiming_ofRepeatedReads_namesTheTierThatServed() {
        String account = "/accounts/" + newAccount();
        String post = "/posts/" + newPost();

        assertThat(timing(post)).first().asString().matches("mysql;desc=\"post.require\";dur=\\d+\\.\\d{3}");
        await().untilAsserted(() -> assertThat(timing(post)).first().asString().startsWith("local;"));
        await().untilAsserted(() ->
                assertThat(timing(account)).first().asString().startsWith("shared;desc=\"account.require\""));
    }

    @Test
    void sqlEdit_ofACachedPost_isFollowedAndKeepsTheTextAsText() {
        String id = newPost();
        String text = "'; DELETE FROM post -- 你好 🎉";

        JsonNode outcome = sqlEdit(id, text).expect(200).body();

        assertThat(outcome.get("sql").stringValue()).matches("UPDATE post_000\\d_\\d{6} SET .*");
        assertThat(outcome.at("/before/fresh").asBoolean()).isFalse();
        JsonNode firstFresh = outcome.get("after")
                .valueStream()
                .filter(reads -> reads.get("fresh").asBoolean())
                .findFirst()
                .orElseThrow();
        assertThat(firstFresh.get("tier").stringValue()).isEqualTo("mysql");
        assertThat(outcome.get("delayMillis").asDouble())
                .isPositive()
                .isEqualTo(firstFresh.get("atMillis").asDouble());
        assertThat(get("/posts/" + id).text("text")).isEqualTo(text);
    }

    @Test
    void sqlEdit_badInput_isRefused() {
        sqlEdit("42", "text").expectProblem(404, "no post 42", "Check");
        sqlEdit(newPost(), "x".repeat(2001)).expectProblem(400, "2001 characters", "1 to 2000");
    }

    private String newPost() {
        return send("POST", "/posts", Map.of("authorId", 1, "text", "old"))
                .expect(201)
                .text("id");
    }

    private Answer sqlEdit(String id, String text) {
        return send("POST", "/demo/posts/" + id + "/sql-edit", Map.of("text", text));
    }

    private List<String> timing(String path) {
        return get(path).headers().allValues("Server-Timing");
    }
}
