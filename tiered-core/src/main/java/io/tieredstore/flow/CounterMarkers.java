package io.tieredstore.flow;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tieredstore.counter.EntityCounters;
import io.tieredstore.redis.DurableRedis;
import io.tieredstore.redis.Script;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/** One key beside each partition of an entity's counters. They vanish when the counters do, on any node of a cluster. */
final class CounterMarkers {

    private static final Script MARKER = Script.of(CounterMarkers.class, "marker.lua");
    private static final String MIRRORED = "mirrored";
    private static final String RESTORING = "restored up to ";

    private final DurableRedis redis;
    private final String prefix;

    CounterMarkers(DurableRedis redis, String countersPrefix, String flow) {
        this.redis = redis;
        this.prefix = countersPrefix + ":flow:" + flow + ":";
    }

    /** Whether Redis still has the counters that the table mirrors. */
    boolean areIntact() {
        return run(0, EntityCounters.PARTITIONS).stream().allMatch(MIRRORED::equals);
    }

    boolean areAllGone() {
        return run(0, EntityCounters.PARTITIONS).stream().allMatch(String::isEmpty);
    }

    // The first comes last, since it says whether a restore is unfinished.
    void markIntact() {
        run(1, EntityCounters.PARTITIONS, Script.argument(MIRRORED));
        run(0, 1, Script.argument(MIRRORED));
    }

    /** How many rows an unfinished restore has done. */
    OptionalLong restoredRows() {
        String first = run(0, 1).get(0);
        return first.startsWith(RESTORING)
                ? OptionalLong.of(Long.parseLong(first.substring(RESTORING.length())))
                : OptionalLong.empty();
    }

    void markRestored(long rows) {
        run(0, 1, Script.argument(RESTORING + rows));
    }

    private List<String> run(int from, int to, byte[]... value) {
        var replies = IntStream.range(from, to)
                .mapToObj(partition -> redis.run(
                        MARKER,
                        value.length > 0,
                        new byte[][] {Script.argument(prefix + "{" + partition + "}")},
                        value))
                .toList();
        return replies.stream()
                .map(reply -> new String(
                        (byte[]) redis.valuesOf(reply, "A flow's markers cannot be reached")
                                .get(0),
                        UTF_8))
                .toList();
    }
}
