package io.tieredstore.sample.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.sample.HttpTest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.tomcat.TomcatWebServer;
import org.springframework.boot.web.server.context.WebServerApplicationContext;

class OwnPageOnlyTest extends HttpTest {

    @ParameterizedTest
    @CsvSource({"Origin, http://127.0.0.1:1", "Origin, null", "Sec-Fetch-Site, cross-site", "Sec-Fetch-Site, same-site"
    })
    void write_fromAnotherPage_isRefusedAndChangesNothing(String header, String value) {
        String post = "/posts/"
                + send("POST", "/posts", Map.of("authorId", 1, "text", "mine")).text("id");

        send("POST", post + "/likes", new byte[0], header, value).expectProblem(403, "Another site", "own page");
        send("DELETE", post, new byte[0], header, value).expect(403);

        assertThat(send("GET", post, new byte[0], header, value)
                        .expect(200)
                        .body()
                        .get("likes")
                        .asLong())
                .isZero();
    }

    @ParameterizedTest
    @CsvSource({"localhost, 200", "[::1], 200", "other.invalid, 403", "localhost.invalid, 403"})
    void read_underAHostName_isAnsweredOnlyForLoopback(String host, int status) throws IOException {
        // The JDK's client does not let a caller set this header.
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setSoTimeout(30_000);
            socket.getOutputStream()
                    .write(("GET /actuator/health HTTP/1.0\r\nHost: " + host + ":" + port + "\r\n\r\n")
                            .getBytes(UTF_8));

            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 " + status)
                    .contains("frame-ancestors 'none'");
        }
    }

    @Test
    void server_byDefault_listensOnLoopback(@Autowired WebServerApplicationContext context) {
        Object address = ((TomcatWebServer) context.getWebServer())
                .getTomcat()
                .getConnector()
                .getProperty("address");

        assertThat(((InetAddress) address).isLoopbackAddress()).isTrue();
    }
}
