package io.tieredstore.sample.post;

import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.sample.HttpTest;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class PostTest extends HttpTest {

    @Test
    void create_thenFetch_givesTheSamePost() {
        String text = " 你好 😀 '); DROP TABLE post; -- \"<b>\"\n";

        Answer created = create(text).expect(201);

        Answer fetched =
                get(created.headers().firstValue("Location").orElseThrow()).expect(200);
        assertThat(fetched.body()).isEqualTo(created.body());
        assertThat(fetched.text("text")).isEqualTo(text);
        assertThat(fetched.text("authorId")).isEqualTo("7");
        assertThat(Instant.parse(fetched.text("createdAt")))
                .isBetween(Instant.now().minusSeconds(60), Instant.now().plusSeconds(60));
    }

    @Test
    void fetch_idParsedByABrowser_findsThePost() {
        // Neighbouring ids, which a double cannot tell apart.
        String line = "{\"authorId\":\"9007199254740993\",\"text\":\"x\",\"createdAt\":\"2024-05-01T00:00:00Z\"}\n";
        JsonNode ids = importPosts(line.repeat(2)).expect(200).body().get("ids");
        assertThat(Double.parseDouble(ids.get(0).asString()))
                .isEqualTo(Double.parseDouble(ids.get(1).asString()));

        for (JsonNode id : ids) {
            JsonNode post = get("/posts/" + inBrowser(id)).expect(200).body();
            assertThat(inBrowser(post.get("id"))).isEqualTo(id.asString());
            assertThat(inBrowser(post.get("authorId"))).isEqualTo("9007199254740993");
        }
    }

    @Test
    void edit_staleVersion_isAConflictAndChangesNothing() {
        String path = "/posts/" + create("first").text("id");

        Answer edited =
                send("PUT", path, Map.of("text", "second", "version", 0)).expect(200);
        send("PUT", path, Map.of("text", "third", "version", 0)).expectProblem(409, "changed", "Fetch it again");
        send("PUT", path, Map.of("text", "third")).expectProblem(400, "'version' is missing", "Give");

        assertThat(edited.text("text")).isEqualTo("second");
        assertThat(edited.body().get("version").intValue()).isEqualTo(1);
        assertThat(get(path).body()).isEqualTo(edited.body());
    }

    @Test
    void delete_cachedPost_isGone() {
        String path = "/posts/" + create("brief").text("id");
        get(path).expect(200);

        send("DELETE", path, "").expect(204);

        get(path).expect(404);
        send("PUT", path, Map.of("text", "back", "version", 0)).expect(404);
        send("DELETE", path, "").expect(204);
    }

    @ParameterizedTest
    @ValueSource(longs = {42, -1, Long.MAX_VALUE})
    void fetch_idNeverIssued_isNotFound(long id) {
        get("/posts/" + id).expectProblem(404, "no post " + id, "strings");
    }

    @Test
    void create_longText_isLimitedInCharacters() {
        create("😀".repeat(2000)).expect(201);
        create("😀".repeat(2001)).expectProblem(400, "2001 characters", "1 to 2000");
        create("x".repeat(100_000)).expectProblem(413, "too large", "64 KiB");
    }

    @Test
    void request_malformed_getsCauseAndRemedy() {
        get("/posts/abc").expectProblem(400, "'abc' is not a valid id", "whole numbers");
        get("/nowhere").expectProblem(404, "nowhere", "docs/sample.md");
        send("PATCH", "/posts/1", "{}").expectProblem(405, "PATCH", "docs/sample.md");
        send("POST", "/posts", "").expectProblem(400, "not one JSON object", "Send");
        send("POST", "/posts", "{\"text\":").expectProblem(400, "malformed", "complete");
        send("POST", "/posts", Map.of("text", "x")).expectProblem(400, "'authorId' is missing", "Give");
        send("POST", "/posts/import", new byte[1], "Content-Type", "text/csv")
                .expectProblem(415, "text/csv", "application/x-ndjson");
    }

    private Answer create(String text) {
        return send("POST", "/posts", Map.of("authorId", "7", "text", text));
    }

    /** What JSON.parse keeps of a value: every number becomes a double. */
    private static String inBrowser(JsonNode value) {
        return value.isNumber() ? BigDecimal.valueOf(value.asDouble()).toPlainString() : value.stringValue();
    }
}
