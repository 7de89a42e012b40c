package io.tieredstore.sample.device;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.sample.HttpTest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class DeviceTest extends HttpTest {
    private static final long T = 1_700_000_000_000L;

    @Test
    void receive_gzipWithBomCrlfAndBlankLines_comesBackAsSentInTimeOrder() throws IOException {
        String first = "{\"id\":\"é 1\", \"ts\": \"2023-11-14T23:13:20+01:00\", \"v\":1.50, \"v\":{\"id\":7}}";
        String second = "{\"type\":\"gps\",\"ts\":" + (T + 1) + ",\"id\":\"é 1\"} ";
        var gzipped = new ByteArrayOutputStream();
        try (var out = new GZIPOutputStream(gzipped)) {
            out.write(("\uFEFF" + second + "\r\n\r\n" + first + "\n" + second).getBytes(UTF_8));
        }

        Answer answer = send(
                "POST",
                "/devices/messages?deviceField=id&timeField=ts",
                gzipped.toByteArray(),
                "Content-Type",
                "application/x-ndjson",
                "Content-Encoding",
                "gzip");

        assertThat(answer.expect(200).body().get("stored").intValue()).isEqualTo(3);
        String messages = "/devices/%C3%A9%201/messages";
        assertThat(getText(messages)).isEqualTo(first + "\n" + second + "\n");
        assertThat(getText(messages + "?from=" + T + "&to=" + (T + 1))).isEqualTo(first + "\n");
        assertThat(getText(messages + "?type=gps")).isEqualTo(second + "\n");
        assertThat(getText(messages + "/latest?limit=1")).isEqualTo(second + "\n");
        assertThat(getText(messages + "/latest?type=other")).isEmpty();
    }

    static Stream<Arguments> badLines() {
        String start = "{\"device\":\"d\",\"at\":" + T;
        return Stream.of(
                Arguments.of(400, "malformed", start + ",}"),
                Arguments.of(400, "second value", start + "}{}"),
                Arguments.of(400, "not a JSON object", "[]"),
                Arguments.of(400, "'device' is missing", "{\"at\":1}"),
                Arguments.of(400, "'at' is missing", "{\"device\":\"d\",\"at\":null}"),
                Arguments.of(400, "'at' is not a time", "{\"device\":\"d\",\"at\":\"noon\"}"),
                Arguments.of(400, "days ahead", start + "00}"),
                Arguments.of(400, "200 deep", start + ",\"v\":" + "[".repeat(9000) + "]".repeat(9000) + "}"),
                Arguments.of(413, "65536 bytes", start + ",\"v\":\"" + "x".repeat(70_000) + "\"}"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("badLines")
    void receive_badLine_namesItAndStoresExactlyThoseBefore(int status, String cause, String bad) {
        String device = UUID.randomUUID().toString();
        String good = "{\"device\":\"" + device + "\",\"at\":" + T + "}\n";
        String lines = good + "\n" + bad + "\n" + good.replace("}", ",\"later\":1}");

        Answer answer = send("POST", "/devices/messages", lines.getBytes(UTF_8), "Content-Type", "application/x-ndjson")
                .expectProblem(status, cause, "");

        assertThat(answer.text("detail")).startsWith("Line 3: ");
        assertThat(answer.body().get("stored").intValue()).isEqualTo(1);
        assertThat(getText("/devices/" + device + "/messages")).isEqualTo(good);
    }

    @Test
    void read_badParameters_areRefused() {
        get("/devices/d/messages?from=2&to=1").expectProblem(400, "after", "Swap");
        get("/devices/d/messages?to=soon").expectProblem(400, "'to' is not a time", "ISO 8601");
        get("/devices/d/messages/latest?limit=1001").expectProblem(400, "1001", "1 to 1000");
    }
}
