package io.tieredstore.sample.post;

import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.sample.HttpTest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class ReactionTest extends HttpTest {

    private long count(String method, String path) {
        return send(method, path, "").expect(200).body().get("count").longValue();
    }

    @Test
    void reactions_showOnThePostAndInTheFeed_andSurviveAnEdit() {
        String author = newAccount();
        String path = "/posts/"
                + send("POST", "/posts", Map.of("authorId", author, "text", "first"))
                        .text("id");

        assertThat(count("DELETE", path + "/likes")).isZero();
        IntStream.rangeClosed(1, 3)
                .forEach(n -> assertThat(count("POST", path + "/likes")).isEqualTo(n));
        assertThat(count("DELETE", path + "/likes")).isEqualTo(2);
        assertThat(count("POST", path + "/reposts")).isEqualTo(1);
        send("PUT", path, Map.of("text", "second", "version", 0)).expect(200);

        for (JsonNode post : List.of(
                get(path).body(), get("/accounts/" + author + "/feed").body().at("/items/0"))) {
            assertThat(Stream.of("likes", "reposts", "views")
                            .map(field -> post.get(field).longValue()))
                    .containsExactly(2L, 1L, 0L);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"likes", "reposts", "views"})
    void reaction_toAMissingPost_isNotFound(String reaction) {
        send("POST", "/posts/42/" + reaction, "").expectProblem(404, "no post 42", "strings");
    }

    @Test
    void unseenFeed_skipsWhatThisReaderHasViewed() {
        String reader = newAccount();
        String line = JSON.writeValueAsString(Map.of("authorId", reader, "text", "post")) + "\n";
        var ids = new ArrayList<>(
                strings(importPosts(line.repeat(230)).expect(200).body().get("ids")));
        Collections.reverse(ids);
        ids.subList(1, 225).forEach(id -> count("POST", "/posts/" + id + "/views?viewer=" + reader));
        count("POST", "/posts/" + ids.get(0) + "/views?viewer=" + newAccount());
        String path = "/accounts/" + reader + "/feed?unseen=true&limit=3";

        JsonNode first = get(path).expect(200).body();
        JsonNode second =
                get(path + "&cursor=" + first.get("next").stringValue()).body();

        assertThat(first.get("items").findValuesAsString("id")).containsExactly(ids.get(0), ids.get(225), ids.get(226));
        assertThat(first.at("/items/0/views").longValue()).isEqualTo(1);
        assertThat(second.get("items").findValuesAsString("id")).isEqualTo(ids.subList(227, 230));
        assertThat(second.get("next").isNull()).isTrue();
    }
}
