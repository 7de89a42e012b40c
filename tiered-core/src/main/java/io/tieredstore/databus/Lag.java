package io.tieredstore.databus;

import java.util.ArrayDeque;
import java.util.Deque;

/** How long this instance's nonces to one database take to come back through the Databus. */
final class Lag {

    private static final int MAX_REMEMBERED = 10_000;

    private final Deque<Long> underWay = new ArrayDeque<>();
    private long lastRoundTrip;

    synchronized void sent(long at) {
        if (underWay.size() == MAX_REMEMBERED) {
            underWay.removeLast();
        }
        underWay.add(at);
    }

    synchronized void returned(long sentAt) {
        if (underWay.removeIf(at -> at - sentAt <= 0)) {
            lastRoundTrip = System.nanoTime() - sentAt;
        }
    }

    /** The last round trip, or the age of the oldest nonce that is still out if that is more. */
    synchronized double seconds() {
        Long oldest = underWay.peek();
        return Math.max(lastRoundTrip, oldest == null ? 0 : System.nanoTime() - oldest) / 1e9;
    }
}
