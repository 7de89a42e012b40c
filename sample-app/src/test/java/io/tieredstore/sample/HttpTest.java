package io.tieredstore.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Calls the real application over HTTP. All subclasses share one, and its servers. */
@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT)
public abstract class HttpTest {

    protected static final JsonMapper JSON = JsonMapper.shared();

    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private static final AtomicInteger HANDLES = new AtomicInteger();

    @LocalServerPort
    protected int port;

    public record Answer(int status, java.net.http.HttpHeaders headers, JsonNode body) {

        public String text(String field) {
            return body.required(field).stringValue();
        }

        public Answer expect(int expected) {
            assertThat(status).as("status of %s", body).isEqualTo(expected);
            return this;
        }

        public Answer expectProblem(int expected, String cause, String remedy) {
            expect(expected);
            assertThat(headers.firstValue("Content-Type")).hasValue("application/problem+json");
            assertThat(text("detail")).contains(cause);
            assertThat(text("remedy")).contains(remedy);
            return this;
        }
    }

    protected Answer get(String path) {
        return send("GET", path, "");
    }

    protected Answer send(String method, String path, Map<String, ?> fields) {
        return send(method, path, JSON.writeValueAsString(fields));
    }

    protected Answer send(String method, String path, String json) {
        return send(method, path, json.getBytes(UTF_8), "Content-Type", "application/json");
    }

    protected Answer send(String method, String path, byte[] body, String... headers) {
        HttpResponse<String> response = exchange(method, path, body, headers);
        return new Answer(response.statusCode(), response.headers(), JSON.readTree(response.body()));
    }

    protected String getText(String path) {
        HttpResponse<String> response = exchange("GET", path, new byte[0], "Accept", "*/*");
        assertThat(response.statusCode()).as("status of %s", response.body()).isEqualTo(200);
        return response.body();
    }

    private HttpResponse<String> exchange(String method, String path, byte[] body, String... headers) {
        var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .method(method, BodyPublishers.ofByteArray(body))
                .headers(headers)
                .timeout(Duration.ofSeconds(60));
        try {
            return CLIENT.send(request.build(), BodyHandlers.ofString());
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(method + " " + path + " got no answer", e);
        }
    }

    protected Answer importPosts(String lines) {
        return send("POST", "/posts/import", lines.getBytes(UTF_8), "Content-Type", "application/x-ndjson");
    }

    protected String newAccount() {
        return send("POST", "/accounts", Map.of("handle", "user" + HANDLES.incrementAndGet()))
                .expect(201)
                .text("id");
    }

    protected Answer follow(String follower, String followee) {
        return send("PUT", "/accounts/" + follower + "/following/" + followee, "");
    }

    /** The items of every page. */
    protected List<JsonNode> walk(String path, int limit) {
        var items = new ArrayList<JsonNode>();
        String cursor = "";
        for (int pages = 0; pages < 100; pages++) {
            JsonNode page = get(path + "?limit=" + limit + cursor).expect(200).body();
            page.get("items").forEach(items::add);
            if (page.get("next").isNull()) {
                return items;
            }
            assertThat(page.get("items").size()).isEqualTo(limit);
            cursor = "&cursor=" + page.get("next").stringValue();
        }
        throw new AssertionError(path + " has no last page");
    }

    protected static List<String> strings(JsonNode array) {
        return array.valueStream().map(JsonNode::stringValue).toList();
    }
}
