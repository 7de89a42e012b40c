package io.tieredstore.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TcpProxyTest {

    private final TcpProxy proxy = TcpProxy.to(Servers.redis().port());
    private final String key = UUID.randomUUID().toString();

    @AfterEach
    void close() {
        proxy.close();
    }

    @Test
    void holdReplyTo_appliesTheRequestAndDelaysItsReply() {
        TcpProxy.Count count = proxy.count("INCR", key);
        TcpProxy.Trap trap = proxy.holdReplyTo(key);
        CompletableFuture<String> held = CompletableFuture.supplyAsync(this::increment);
        trap.awaitCaught();

        assertThat(increment()).isEqualTo(":2");
        assertThat(held).isNotDone();
        trap.release();
        assertThat(held.join()).isEqualTo(":1");
        assertThat(count.get()).isEqualTo(2);
    }

    @Test
    void holdRequest_letsALaterOneOvertake() {
        TcpProxy.Trap trap = proxy.holdRequest(key);
        CompletableFuture<String> held = CompletableFuture.supplyAsync(this::increment);
        trap.awaitCaught();

        assertThat(increment()).isEqualTo(":1");
        trap.release();
        assertThat(held.join()).isEqualTo(":2");
    }

    @Test
    void cutBeforeReplyTo_appliesTheRequestAndLosesItsReply() {
        proxy.cutBeforeReplyTo(key);

        assertThat(increment()).isNull();
        assertThat(increment()).isEqualTo(":2");
    }

    private String increment() {
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), proxy.port())) {
            socket.getOutputStream().write(("INCR " + key + "\r\n").getBytes(UTF_8));
            return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
