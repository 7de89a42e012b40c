package io.tieredstore.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.testing.Instance;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Calls one instance's endpoint as a script would, and keeps its cookies. */
final class Client {

    record Answer(HttpResponse<String> response) {

        Answer expect(int status) {
            assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
            return this;
        }

        String text() {
            return response.body();
        }

        JsonNode json() {
            return JsonMapper.shared().readTree(text());
        }

        String header(String name) {
            return response.headers().firstValue(name).orElse("");
        }
    }

    private final HttpClient http =
            HttpClient.newBuilder().cookieHandler(new CookieManager()).build();
    private final Map<String, String> headers = new HashMap<>(Map.of("Content-Type", "application/json"));
    private final String endpoint;

    Client(Instance instance) {
        this.endpoint = Blog.endpointOf(instance);
    }

    Client with(String header, String value) {
        headers.put(header, value);
        return this;
    }

    Answer get(String path) {
        return send(path, HttpRequest.newBuilder());
    }

    /** The JSON may have single quotes. */
    Answer post(String path, String json) {
        return send(path, HttpRequest.newBuilder().POST(HttpRequest.BodyPublishers.ofString(json.replace('\'', '"'))));
    }

    private Answer send(String path, HttpRequest.Builder request) {
        headers.forEach(request::header);
        request.uri(URI.create(endpoint + path)).timeout(Duration.ofSeconds(30));
        return new Answer(http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join());
    }
}
