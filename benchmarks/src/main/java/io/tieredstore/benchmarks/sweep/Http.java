package io.tieredstore.benchmarks.sweep;

import static io.tieredstore.benchmarks.sweep.Ranking.expect;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.benchmarks.harness.Schema;
import io.tieredstore.benchmarks.harness.Texts;
import io.tieredstore.support.Waits;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** The sample's endpoints from its jar, each against a request for a static file of the same server. */
public final class Http implements Row {

    private static final int ACCOUNTS = 50;
    private static final int LINES = 1000;

    private final long newest = System.currentTimeMillis();
    private final AtomicLong millis = new AtomicLong(newest);
    private String base = "";

    @Override
    public Result run(Bench bench) throws IOException {
        start(bench);
        String text = Texts.of(140, bench.random("text"));
        var accounts = new ArrayList<String>();
        var posts = new ArrayList<String>();
        for (int i = 0; i < ACCOUNTS; i++) {
            accounts.add(idIn(send("POST", "/accounts", "{\"handle\": \"bench" + i + "\"}")));
            for (int post = 0; post < 20; post++) {
                posts.add(idIn(send("POST", "/posts", post(accounts.get(i), text))));
            }
        }
        for (String other : accounts.subList(1, ACCOUNTS)) {
            send("PUT", "/accounts/" + accounts.get(0) + "/following/" + other, null);
        }
        // A race waits only for this JVM's compiler, so the first pass is for the sample's.
        sweep(bench, accounts, posts, text);
        return sweep(bench, accounts, posts, text);
    }

    private Result sweep(Bench bench, List<String> accounts, List<String> posts, String text) {
        var ranking = new Ranking(bench, () -> {});
        String reader = "/accounts/" + accounts.get(0);
        String imported = (post(accounts.get(1), text) + "\n").repeat(LINES);

        Function<SplittableRandom, String> anyPost = random -> "/posts/" + posts.get(random.nextInt(posts.size()));
        Contender.Call file =
                random -> expect(true, send("GET", "/icon.svg", null).contains("<svg"));
        ranking.add(
                "POST /devices/messages of 1,000",
                random -> expect(
                        true,
                        send(
                                        "POST",
                                        "/devices/messages",
                                        Stream.generate(() -> "{\"device\": \"bench\", \"at\": "
                                                        + millis.decrementAndGet() + ", \"type\": \"status\"}")
                                                .limit(LINES)
                                                .collect(Collectors.joining("\n", "", "\n")))
                                .contains("" + LINES)),
                file);
        ranking.add(
                "GET /devices/{device}/messages/latest",
                random -> expect(
                        20L,
                        send("GET", "/devices/bench/messages/latest", null)
                                .lines()
                                .count()),
                file);
        ranking.add(
                "GET /posts/{id}",
                random -> expect(true, send("GET", anyPost.apply(random), null).contains(text)),
                file);
        for (String page : List.of("/posts", "/feed", "/feed?unseen=true", "/following")) {
            ranking.add(
                    "GET /accounts/{id}" + page,
                    random -> expect(
                            20,
                            JsonMapper.shared()
                                    .readTree(send("GET", reader + page, null))
                                    .path("items")
                                    .size()),
                    file);
        }
        ranking.add(
                "GET /accounts?handle",
                random -> expect(accounts.get(7), idIn(send("GET", "/accounts?handle=bench7", null))),
                file);
        for (String counter : List.of("POST /likes", "DELETE /likes", "POST /reposts", "POST /views")) {
            String[] words = counter.split(" ", -1);
            ranking.add(
                    words[0] + " /posts/{id}" + words[1],
                    random -> expect(
                            true,
                            send(words[0], anyPost.apply(random) + words[1], null)
                                    .contains("count")),
                    file);
        }
        ranking.add(
                "GET /devices/{device}/messages",
                random -> expect(
                        100L,
                        send(
                                        "GET",
                                        "/devices/bench/messages?from=" + Instant.ofEpochMilli(newest - 100) + "&to="
                                                + Instant.ofEpochMilli(newest),
                                        null)
                                .lines()
                                .count()),
                file);
        ranking.add(
                "GET /posts/{id}",
                64,
                random -> expect(true, send("GET", anyPost.apply(random), null).contains(text)),
                file);
        ranking.add("GET /accounts/{id}", random -> expect(accounts.get(0), idIn(send("GET", reader, null))), file);
        ranking.add(
                "GET /accounts/{id}/followers",
                random -> expect(
                        true,
                        send("GET", "/accounts/" + accounts.get(1) + "/followers", null)
                                .contains(accounts.get(0))),
                file);
        ranking.add(
                "POST /accounts",
                random -> {
                    String handle = "new" + millis.decrementAndGet();
                    expect(
                            true,
                            send("POST", "/accounts", "{\"handle\": \"" + handle + "\"}")
                                    .contains(handle));
                },
                file);
        ranking.add(
                "DELETE and PUT /accounts/{id}/following/{other}",
                random -> {
                    send("DELETE", reader + "/following/" + accounts.get(2), null);
                    send("PUT", reader + "/following/" + accounts.get(2), null);
                },
                file);
        ranking.add(
                "POST, PUT and DELETE /posts/{id}",
                random -> {
                    String path = "/posts/" + idIn(send("POST", "/posts", post(accounts.get(1), text)));
                    expect(
                            true,
                            send("PUT", path, "{\"text\": \"edited\", \"version\": 0}")
                                    .contains("edited"));
                    send("DELETE", path, null);
                },
                file);
        ranking.add(
                "POST /posts",
                random -> expect(
                        true,
                        send("POST", "/posts", post(accounts.get(1), text)).contains(text)),
                file);
        ranking.add(
                "POST /posts/import of 1,000",
                random -> expect(
                        LINES,
                        JsonMapper.shared()
                                .readTree(send("POST", "/posts/import", imported))
                                .path("stored")
                                .asInt()),
                file);
        return ranking.result();
    }

    private void start(Bench bench) throws IOException {
        Path jar = bench.settings()
                .output()
                .resolve("../../sample-app/target/tiered-sample.jar")
                .normalize();
        Bench.check(Files.exists(jar), jar + " is missing. Run the benchmarks from the project's root.");
        int port;
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        base = "http://" + Bench.HOST + ":" + port;
        Schema schema = bench.newSchema();
        Process sample = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-jar",
                        jar.toString(),
                        "--server.port=" + port,
                        "--spring.datasource.url=" + schema.url(),
                        "--spring.datasource.username=" + schema.username(),
                        "--spring.datasource.password=" + schema.password(),
                        "--spring.data.redis.host=" + Bench.HOST,
                        "--spring.data.redis.port=" + bench.redis().port())
                .redirectErrorStream(true)
                .redirectOutput(bench.settings().output().resolve("sample.log").toFile())
                .start();
        bench.own(() -> sample.destroyForcibly().waitFor());
        for (int tries = 0; ; tries++) {
            try {
                send("GET", "/actuator/health", null);
                return;
            } catch (IOException starting) {
                Bench.check(sample.isAlive() && tries < 240, "The sample did not start. See sample.log.");
                Waits.pause(Duration.ofMillis(500));
            }
        }
    }

    private static String post(String author, String text) {
        return "{\"authorId\": \"" + author + "\", \"text\": \"" + text + "\"}";
    }

    private static String idIn(String json) {
        return JsonMapper.shared().readTree(json).path("id").asString();
    }

    /** Throws unless the answer is a success. A body that ends with a line break is JSON lines. */
    private String send(String method, String path, @Nullable String body) throws IOException {
        var connection = (HttpURLConnection) URI.create(base + path).toURL().openConnection();
        connection.setRequestMethod(method);
        if (body != null) {
            connection.setRequestProperty(
                    "Content-Type", body.endsWith("\n") ? "application/x-ndjson" : "application/json");
            connection.setDoOutput(true);
            connection.getOutputStream().write(body.getBytes(UTF_8));
        }
        try (var answer = connection.getInputStream()) {
            return new String(answer.readAllBytes(), UTF_8);
        }
    }
}
