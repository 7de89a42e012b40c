package io.tieredstore.devservices;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** Ports on 127.0.0.1. */
final class Loopback {

    static final String HOST = "127.0.0.1";
    static final int TIMEOUT_MILLIS = 2_000;

    // Below the ephemeral range, so that no outgoing connection takes the port of a server that is down for a moment.
    private static final int FIRST_PORT = 12_000;
    private static final int LAST_PORT = 32_000;

    private static final Set<Integer> reserved = ConcurrentHashMap.newKeySet();

    private Loopback() {}

    /** Returns a free port that this JVM will not hand out again until it is released. */
    static int reservePort() throws IOException {
        for (int attempt = 0; attempt < 1_000; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(FIRST_PORT, LAST_PORT + 1);
            if (!reserved.contains(port) && isFree(port) && reserved.add(port)) {
                return port;
            }
        }
        throw new IOException("no port from " + FIRST_PORT + " to " + LAST_PORT + " is free on " + HOST);
    }

    static void releasePort(int port) {
        reserved.remove(port);
    }

    static boolean isFree(int port) {
        // Bound but not listening: a process forked at this moment inherits the socket, and would hold the port.
        try (Socket socket = new Socket(Proxy.NO_PROXY)) {
            socket.setReuseAddress(true);
            socket.bind(address(port));
            return true;
        } catch (IOException taken) {
            return false;
        }
    }

    /** Sends one line, and fails unless the reply starts in one of the given ways. */
    static void expectReply(int port, String request, String... replies) throws IOException {
        try (Socket socket = new Socket(Proxy.NO_PROXY)) {
            socket.connect(address(port), TIMEOUT_MILLIS);
            socket.setSoTimeout(TIMEOUT_MILLIS);
            socket.getOutputStream().write((request + "\r\n").getBytes(US_ASCII));
            String reply = new BufferedReader(new InputStreamReader(socket.getInputStream(), US_ASCII)).readLine();
            if (reply == null || Stream.of(replies).noneMatch(reply::startsWith)) {
                throw new IOException("the reply to " + request + " was " + reply);
            }
        }
    }

    /** Not the JVM's own loopback address, which may be the IPv6 one. */
    static InetSocketAddress address(int port) throws IOException {
        return new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port);
    }
}
