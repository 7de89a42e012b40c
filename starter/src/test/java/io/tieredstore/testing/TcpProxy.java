package io.tieredstore.testing;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Stands between a client and a server on loopback, to force races and faults. A request is whatever a connection sends
 * between two replies, so on a pipelined connection "its reply" is the next bytes that the server sends.
 */
public final class TcpProxy implements AutoCloseable {

    private static final int OVERLAP = 512;

    private final ServerSocket listener;
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private final List<Trap> traps = new CopyOnWriteArrayList<>();
    private final List<Count> counts = new CopyOnWriteArrayList<>();
    private final List<Delay> delays = new CopyOnWriteArrayList<>();
    private volatile int target;
    private volatile boolean refusing;
    private volatile CountDownLatch thawed = new CountDownLatch(0);

    private TcpProxy(int target) throws IOException {
        this.target = target;
        listener = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
    }

    public static TcpProxy to(int serverPort) {
        try {
            var proxy = new TcpProxy(serverPort);
            spawn(proxy::accept);
            return proxy;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** The next request with all these texts reaches the server, but its reply waits until the trap is released. */
    public Trap holdReplyTo(String... texts) {
        return set(Action.HOLD_REPLY, texts);
    }

    /** The next request with all these texts does not reach the server until the trap is released. */
    public Trap holdRequest(String... texts) {
        return set(Action.HOLD_REQUEST, texts);
    }

    /** The server carries out the next request with all these texts; the connection is cut in place of its reply. */
    public Trap cutBeforeReplyTo(String... texts) {
        return set(Action.CUT, texts);
    }

    /** Counts, from now on, the round trips whose request has all these texts. */
    public Count count(String... texts) {
        var count = new Count(List.of(texts));
        counts.add(count);
        return count;
    }

    /** Until it is closed, delays this share of the replies to requests with all these texts, each by a random time. */
    public Delay delayReplies(double share, Duration longest, String... texts) {
        var delay = new Delay(share, longest, List.of(texts));
        delays.add(delay);
        return delay;
    }

    /** Connections stay open and new ones are accepted, but no byte passes until {@link #restore}. */
    public synchronized void freeze() {
        if (thawed.getCount() == 0) {
            thawed = new CountDownLatch(1);
        }
    }

    /** No further reply passes on the open connections that began with this text. Others, and new ones, are not affected. */
    public void freezeConnectionsWith(String text) {
        links.forEach(link -> link.frozen = link.frozen || link.opening.contains(text));
    }

    /** Leads new connections to another server and keeps the open ones, as a change in DNS does. */
    public void redirectTo(int serverPort) {
        target = serverPort;
    }

    /** Cuts every open connection. Clients may connect again. */
    public void cut() {
        links.forEach(Link::close);
    }

    /** Cuts every connection, and each new one until {@link #restore}. */
    public void refuse() {
        refusing = true;
        cut();
    }

    public synchronized void restore() {
        refusing = false;
        thawed.countDown();
    }

    /** Cuts every connection, and leads new ones to another server. */
    public void switchTo(int serverPort) {
        target = serverPort;
        cut();
    }

    @Override
    public void close() {
        closeQuietly(listener);
        refuse();
        thawed.countDown();
        traps.forEach(Trap::release);
    }

    private Trap set(Action action, String... texts) {
        var trap = new Trap(action, List.of(texts));
        traps.add(trap);
        return trap;
    }

    private void accept() throws IOException {
        while (!listener.isClosed()) {
            var link = new Link(listener.accept());
            links.add(link);
            spawn(link::run);
        }
    }

    private static void spawn(Job job) {
        var thread = new Thread(
                () -> {
                    try {
                        job.run();
                    } catch (IOException | InterruptedException ignored) {
                        // A closed socket is how every job ends.
                    }
                },
                "tcp-proxy");
        thread.setDaemon(true);
        thread.start();
    }

    private static void closeQuietly(Closeable socket) {
        try {
            socket.close();
        } catch (IOException ignored) {
            // It is of no more use either way.
        }
    }

    private interface Job {
        void run() throws IOException, InterruptedException;
    }

    private enum Action {
        HOLD_REQUEST,
        HOLD_REPLY,
        CUT
    }

    /** Catches one request. Closing it releases it. */
    public final class Trap implements AutoCloseable {
        private final Action action;
        private final List<String> texts;
        private final AtomicBoolean armed = new AtomicBoolean(true);
        private final CountDownLatch caught = new CountDownLatch(1);
        private final CountDownLatch released = new CountDownLatch(1);

        private Trap(Action action, List<String> texts) {
            this.action = action;
            this.texts = texts;
        }

        /** Waits until the request or its reply is being held, or the connection has been cut. */
        public void awaitCaught() {
            Instance.eventually().alias("a request with " + texts).until(this::hasCaught);
        }

        public boolean hasCaught() {
            return caught.getCount() == 0;
        }

        public void release() {
            traps.remove(this);
            released.countDown();
        }

        @Override
        public void close() {
            release();
        }

        private void hold() throws InterruptedException {
            caught.countDown();
            released.await();
        }
    }

    /** Slows replies until it is closed. */
    public final class Delay implements AutoCloseable {
        private final double share;
        private final Duration longest;
        private final List<String> texts;

        private Delay(double share, Duration longest, List<String> texts) {
            this.share = share;
            this.longest = longest;
            this.texts = texts;
        }

        private void apply(String request) throws InterruptedException {
            var random = ThreadLocalRandom.current();
            if (texts.stream().allMatch(request::contains) && random.nextDouble() < share) {
                TimeUnit.NANOSECONDS.sleep(random.nextLong(longest.toNanos()));
            }
        }

        @Override
        public void close() {
            delays.remove(this);
        }
    }

    /** A running count of round trips. */
    public static final class Count {
        private final List<String> texts;
        private final AtomicInteger roundTrips = new AtomicInteger();

        private Count(List<String> texts) {
            this.texts = texts;
        }

        public int get() {
            return roundTrips.get();
        }
    }

    private final class Link {
        private final Socket client;
        private final Socket server = new Socket();
        private final Set<Count> counted = new HashSet<>();
        private final Queue<Trap> awaitingReply = new ConcurrentLinkedQueue<>();
        private String tail = "";
        private volatile String opening = "";
        private volatile boolean frozen;
        private volatile String latestRequest = "";

        Link(Socket client) {
            this.client = client;
        }

        void run() throws IOException, InterruptedException {
            try {
                if (refusing) {
                    return;
                }
                server.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), target));
                server.setTcpNoDelay(true);
                client.setTcpNoDelay(true);
                spawn(this::forwardReplies);
                forwardRequests();
            } finally {
                close();
            }
        }

        private void forwardRequests() throws IOException, InterruptedException {
            byte[] buffer = new byte[1 << 16];
            for (int n; (n = client.getInputStream().read(buffer)) > 0; ) {
                thawed.await();
                String request = note(new String(buffer, 0, n, StandardCharsets.ISO_8859_1));
                for (Trap trap : traps) {
                    if (trap.texts.stream().allMatch(request::contains) && trap.armed.getAndSet(false)) {
                        if (trap.action == Action.HOLD_REQUEST) {
                            trap.hold();
                        } else {
                            awaitingReply.add(trap);
                        }
                    }
                }
                server.getOutputStream().write(buffer, 0, n);
            }
        }

        private void forwardReplies() throws IOException, InterruptedException {
            byte[] buffer = new byte[1 << 16];
            try {
                for (int n; (n = server.getInputStream().read(buffer)) > 0; ) {
                    endRoundTrip();
                    for (Trap trap; (trap = awaitingReply.poll()) != null; ) {
                        if (trap.action == Action.CUT) {
                            close();
                            trap.caught.countDown();
                            return;
                        }
                        trap.hold();
                    }
                    for (Delay delay : delays) {
                        delay.apply(latestRequest);
                    }
                    thawed.await();
                    if (!frozen) {
                        client.getOutputStream().write(buffer, 0, n);
                    }
                }
            } finally {
                close();
            }
        }

        // A text may be split between two reads, so the end of the last one is searched again.
        private synchronized String note(String chunk) {
            if (opening.length() < 4 * OVERLAP) {
                opening = opening + chunk;
            }
            String request = tail + chunk;
            latestRequest = request;
            tail = request.substring(Math.max(0, request.length() - OVERLAP));
            for (Count count : counts) {
                if (count.texts.stream().allMatch(request::contains) && counted.add(count)) {
                    count.roundTrips.incrementAndGet();
                }
            }
            return request;
        }

        private synchronized void endRoundTrip() {
            tail = "";
            counted.clear();
        }

        void close() {
            links.remove(this);
            closeQuietly(client);
            closeQuietly(server);
        }
    }
}
