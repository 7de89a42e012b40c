package io.tieredstore.sample.post;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.sample.HttpTest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.JdbcTemplate;

class PostImportTest extends HttpTest {

    private static final AtomicLong AUTHORS = new AtomicLong(1000);

    private final long author = AUTHORS.incrementAndGet();

    @Autowired
    private PostRepository posts;

    @Autowired
    private JdbcTemplate sql;

    @ParameterizedTest
    @ValueSource(ints = {0, 1000, 2001})
    void import_anyNumberOfBatches_givesIdsInTheOrderOfTheLines(int count) {
        Answer answer = importPosts(lines(count)).expect(200);

        assertStoredExactly(answer, texts(count));
    }

    @Test
    void import_byteOrderMarkCrlfAndBlankLines_areOrdinary() {
        Answer answer = importPosts("\uFEFF" + line("一") + "\r\n\r\n \t\n" + line("😀\u2028") + "\r\n" + line("last"));

        assertStoredExactly(answer.expect(200), List.of("一", "😀\u2028", "last"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2024-05-01T07:30:00.123+08:00",
                "2024-05-01T05:00:00.123+0530",
                "2024-05-01 07:30:00.123456+08",
                "2024-04-30T23:30:00.123Z"
            })
    void import_withTime_keepsIt(String time) {
        Answer answer = importPosts(lineAt(time)).expect(200);

        assertThat(get("/posts/" + answer.body().at("/ids/0").stringValue()).text("createdAt"))
                .isEqualTo("2024-04-30T23:30:00.123Z");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"authorId":1,"text":"cut                                   | malformed               | complete
            {"authorId":1,"text":"a","text":"b"}                        | Duplicate               | complete
            {"authorId":1,"text":"a"} {"authorId":1,"text":"b"}         | not one JSON object     | single
            [{"authorId":1,"text":"a"}]                                 | not one JSON object     | array
            null                                                        | not one JSON object     | single
            {"text":"a"}                                                | 'authorId' is missing   | Give
            {"authorId":"ann","text":"a"}                               | 'authorId' has the wrong| digits
            {"authorId":3.5e18,"text":"a"}                              | 'authorId' has the wrong| digits
            {"authorId":1,"text":" "}                                   | 'text' is blank         | 1 to 2000
            {"authorId":1,"text":"\\ud83d"}                             | surrogate               | Cut
            {"authorId":1,"text":"a","created":"2024-05-01T00:00:00Z"}  | 'created' is unknown    | createdAt
            {"authorId":1,"text":"a","createdAt":"2024-05-01T00:00:00"} | offset                  | +08:00
            {"authorId":1,"text":"a","createdAt":"2023-02-29T00:00:00Z"}| ISO 8601                | +08:00
            {"authorId":1,"text":"a","createdAt":1714521600}            | ISO 8601                | +08:00
            {"authorId":1,"text":"a","createdAt":"1999-01-01T00:00:00Z"}| from 2000-01-01         | createdAt
            {"authorId":1,"text":"a","createdAt":"2999-01-01T00:00:00Z"}| until now               | createdAt
            """)
    void import_badLine_storesOnlyTheLinesBeforeIt(String bad, String cause, String remedy) {
        Answer answer = importPosts(lines(2) + "\n" + bad + "\n" + line("after"));

        answer.expectProblem(400, cause, remedy);
        assertStoppedAt(answer, 4, texts(2));
    }

    @Test
    void import_longLineEarlyInALargeBody_isAnswered() {
        Answer answer = importPosts(lines(1001) + "x".repeat(30_000_000));

        answer.expectProblem(413, "65536 bytes", "one object on each line");
        assertStoppedAt(answer, 1002, texts(1001));
    }

    @Test
    void import_tooManyLines_stopsAtTheLimit() {
        Answer answer = importPosts("\n".repeat(999_999) + lines(2));

        answer.expectProblem(413, "1000000 lines", "another request");
        assertStoppedAt(answer, 1_000_001, texts(1));
    }

    @Test
    void import_otherCharset_isRefused() {
        byte[] body = (lines(1) + line("café")).getBytes(StandardCharsets.ISO_8859_1);

        Answer answer = importEncoded(body, "identity").expectProblem(400, "not UTF-8", "Save the file as UTF-8");

        assertStoppedAt(answer, 2, texts(1));
    }

    @Test
    void import_concatenatedGzip_readsEveryPart() throws IOException {
        Answer answer = importEncoded(gzip(lines(2), line("more")), "gzip").expect(200);

        assertStoredExactly(answer, List.of("post 0", "post 1", "more"));
    }

    @Test
    void import_damagedGzip_isRefused() throws IOException {
        byte[] whole = gzip(lines(2));

        Answer answer = importEncoded(Arrays.copyOf(whole, whole.length - 4), "gzip");

        assertStoppedAt(answer.expectProblem(400, "cut short", "Check the file"), 3, texts(2));
        importEncoded(lines(1).getBytes(UTF_8), "gzip").expectProblem(400, "Not in GZIP format", "Content-Encoding");
        importEncoded(whole, "br").expectProblem(415, "br", "gzip");
    }

    @Test
    void import_databaseRefusesABatch_namesItsIdsAsUnconfirmed() {
        importPosts("{\"authorId\":1,\"text\":\"makes the month\",\"createdAt\":\"2003-03-01T00:00:00Z\"}")
                .expect(200);
        for (int shard = 0; shard < 4; shard++) {
            sql.execute("ALTER TABLE post_%04d_200303 ADD CHECK (author_id = 1)".formatted(shard));
        }

        Answer answer = importPosts(lines(1001) + lineAt("2003-03-02T00:00:00Z"));

        assertStoppedAt(answer.expectProblem(503, "store failed", "Try again"), 1001, texts(1000));
        assertThat(strings(answer.body().get("unconfirmedIds")))
                .hasSize(2)
                .allSatisfy(id -> get("/posts/" + id).expect(404));
    }

    private void assertStoppedAt(Answer answer, int line, List<String> texts) {
        assertThat(answer.text("detail")).startsWith("Line " + line + ": ");
        assertThat(answer.body().get("line").intValue()).isEqualTo(line);
        assertStoredExactly(answer, texts);
    }

    private void assertStoredExactly(Answer answer, List<String> texts) {
        List<Long> ids =
                strings(answer.body().get("ids")).stream().map(Long::valueOf).toList();
        assertThat(answer.body().get("stored").intValue()).isEqualTo(texts.size());
        assertThat(posts.findAllById(ids).stream().map(Post::text).toList()).isEqualTo(texts);
        assertThat(posts.scan().filter(post -> post.authorId() == author).count())
                .isEqualTo(texts.size());
    }

    private Answer importEncoded(byte[] body, String encoding) {
        return send("POST", "/posts/import", body, "Content-Type", "application/jsonl", "Content-Encoding", encoding);
    }

    private static List<String> texts(int count) {
        return IntStream.range(0, count).mapToObj(i -> "post " + i).toList();
    }

    private String lines(int count) {
        return texts(count).stream().map(text -> line(text) + "\n").collect(joining());
    }

    private String line(String text) {
        return JSON.writeValueAsString(Map.of("authorId", author, "text", text));
    }

    private String lineAt(String time) {
        return JSON.writeValueAsString(Map.of("authorId", author, "text", "old", "createdAt", time));
    }

    private static byte[] gzip(String... parts) throws IOException {
        var bytes = new ByteArrayOutputStream();
        for (String part : parts) {
            try (var out = new GZIPOutputStream(bytes)) {
                out.write(part.getBytes(UTF_8));
            }
        }
        return bytes.toByteArray();
    }
}
