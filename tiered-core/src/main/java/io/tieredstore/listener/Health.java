package io.tieredstore.listener;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * How a listener is doing, as part of its lease's state. Times are epoch milliseconds.
 *
 * @param reached for each server, when the last event that has been handled was committed
 * @param error the last failure, or empty
 */
record Health(Map<String, Long> reached, String error, long errorAt) {

    static final Health NEW = new Health(Map.of(), "", 0);

    /** A nonce passes every 2 s, and the state is stored about every second. */
    private static final Duration RESOLUTION = Duration.ofSeconds(3);

    private static final int MAX_ERROR_LENGTH = 2000;

    Health reaching(String server, Instant time) {
        var times = new TreeMap<>(reached);
        times.put(server, time.toEpochMilli());
        return new Health(times, error, errorAt);
    }

    /** The same for these servers alone. A new one starts now. */
    Health on(Set<String> servers) {
        var times = new TreeMap<String, Long>();
        servers.forEach(server -> times.put(server, reached.getOrDefault(server, System.currentTimeMillis())));
        return new Health(times, error, errorAt);
    }

    Health failing(String why) {
        return new Health(reached, shorten(why), System.currentTimeMillis());
    }

    Duration lag(Instant now) {
        return reached.values().stream()
                .min(Comparator.naturalOrder())
                .map(oldest -> Duration.between(Instant.ofEpochMilli(oldest), now))
                .filter(age -> age.compareTo(RESOLUTION) >= 0)
                .orElse(Duration.ZERO);
    }

    /** As much of a failure as the catalog keeps. */
    static String shorten(String error) {
        return error.substring(0, Math.min(error.length(), MAX_ERROR_LENGTH));
    }
}
