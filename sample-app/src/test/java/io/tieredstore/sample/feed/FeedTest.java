package io.tieredstore.sample.feed;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.sample.HttpTest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class FeedTest extends HttpTest {

    @Test
    void pages_postsOverSeveralMonths_areNewestFirstAndComplete() {
        List<String> authors = Stream.generate(this::newAccount).limit(4).toList();
        String reader = authors.get(0);
        follow(reader, authors.get(1)).expect(204);
        follow(reader, authors.get(2)).expect(204);
        var random = new Random(1);
        Instant newest = Instant.parse("2024-06-20T00:00:00Z");
        List<Map<String, String>> posts = IntStream.range(0, 300)
                .mapToObj(age -> Map.of(
                        "authorId", authors.get(random.nextInt(authors.size())),
                        "text", "post " + age,
                        "createdAt", newest.minus(Duration.ofHours(6L * age)).toString()))
                .toList();
        importPosts(posts.stream().map(JSON::writeValueAsString).collect(joining("\n")))
                .expect(200);

        assertThat(texts(reader, "feed")).isEqualTo(textsBy(posts, authors.subList(0, 3)));
        assertThat(texts(reader, "posts")).isEqualTo(textsBy(posts, List.of(reader)));
    }

    @Test
    void feed_afterEachChange_showsIt() {
        String reader = newAccount();
        String author = newAccount();
        String first = post(author, "first");
        assertThat(texts(reader, "feed")).isEmpty();

        follow(reader, author).expect(204);
        assertThat(texts(reader, "feed")).containsExactly("first");

        String second = post(author, "second");
        send("PUT", "/posts/" + first, Map.of("text", "edited", "version", 0)).expect(200);
        assertThat(texts(reader, "feed")).containsExactly("second", "edited");

        send("DELETE", "/posts/" + second, "").expect(204);
        assertThat(texts(reader, "feed")).containsExactly("edited");

        send("DELETE", "/accounts/" + reader + "/following/" + author, "").expect(204);
        assertThat(texts(reader, "feed")).isEmpty();
    }

    @Test
    void cursor_itsPostDeletedAndANewOnePosted_goesOnWithoutGapOrRepeat() {
        String author = newAccount();
        String older = post(author, "older");
        String newer = post(author, "newer");
        String path = "/accounts/" + author + "/feed?limit=1";
        String cursor = get(path).text("next");

        post(author, "newest");
        send("DELETE", "/posts/" + newer, "").expect(204);

        JsonNode page = get(path + "&cursor=" + cursor).body();
        assertThat(page.at("/items/0/id").stringValue()).isEqualTo(older);
        assertThat(page.get("next").isNull()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"/feed", "/posts", "/following", "/followers"})
    void list_badCursorLimitOrAccount_isRefused(String list) {
        String path = "/accounts/" + newAccount() + list;

        for (String cursor : List.of("abc", "", "-1", "99999999999999999999")) {
            get(path + "?cursor=" + cursor).expectProblem(400, "cursor is malformed", "'next'");
        }
        get(path + "?limit=100").expect(200);
        get(path + "?limit=101").expectProblem(400, "limit is 101", "1 to 100");
        get(path + "?limit=0").expectProblem(400, "limit is 0", "1 to 100");
        get(path + "?limit=all").expectProblem(400, "not a valid limit", "whole numbers");
        get("/accounts/42" + list).expectProblem(404, "no account 42", "Check");
    }

    private String post(String author, String text) {
        return send("POST", "/posts", Map.of("authorId", author, "text", text))
                .expect(201)
                .text("id");
    }

    private List<String> texts(String account, String list) {
        return walk("/accounts/" + account + "/" + list, 17).stream()
                .map(post -> post.get("text").stringValue())
                .toList();
    }

    private static List<String> textsBy(List<Map<String, String>> posts, List<String> authors) {
        return posts.stream()
                .filter(post -> authors.contains(post.get("authorId")))
                .map(post -> post.get("text"))
                .toList();
    }
}
