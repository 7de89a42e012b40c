package io.tieredstore.benchmarks.streams;

import io.tieredstore.benchmarks.harness.Bench;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** 20,000 devices that each report every ten seconds. Each contender has a fleet, which counts what it has sent. */
final class Fleet {
    private static final int DEVICES = 20_000;
    private static final int CHECKED_DEVICES = 20;
    private static final String[] TYPES = {"position", "position", "weather", "status"};
    private static final Instant START = Instant.parse("2026-03-01T00:00:00Z");

    /** Makes a contender's own kind of message. */
    interface Maker<M> {
        M make(String device, Instant at, String type, String body);
    }

    private final List<String> devices;
    private final List<String> bodies;
    private final AtomicIntegerArray sent = new AtomicIntegerArray(DEVICES);

    Fleet(Bench bench) {
        SplittableRandom random = bench.random("fleet");
        this.devices =
                random.longs(DEVICES).mapToObj(HexFormat.of()::toHexDigits).toList();
        this.bodies = Stream.generate(() -> body(random)).limit(50_000).toList();
    }

    private static String body(SplittableRandom random) {
        return ("{\"frame\":%d,\"firmware\":\"2.4.%d\",\"position\":{\"latitude\":%s,\"longitude\":%s,\"satellites\":%d},"
                        + "\"battery\":%d,\"temperature\":%d,\"moving\":%b,\"gateways\":[{\"id\":\"%016x\",\"rssi\":%d,\"snr\":%d},"
                        + "{\"id\":\"%016x\",\"rssi\":%d,\"snr\":%d}]}")
                .formatted(
                        random.nextInt(100_000),
                        random.nextInt(9),
                        random.nextDouble(-90, 90),
                        random.nextDouble(-180, 180),
                        random.nextInt(12),
                        random.nextInt(3000, 4200),
                        random.nextInt(-20, 45),
                        random.nextBoolean(),
                        random.nextLong(),
                        random.nextInt(-130, -60),
                        random.nextInt(-20, 10),
                        random.nextLong(),
                        random.nextInt(-130, -60),
                        random.nextInt(-20, 10));
    }

    <M> M next(SplittableRandom random, Maker<M> maker) {
        int device = random.nextInt(DEVICES);
        return maker.make(
                devices.get(device),
                START.plusSeconds(10L * sent.getAndIncrement(device)),
                TYPES[random.nextInt(TYPES.length)],
                bodies.get(random.nextInt(bodies.size())));
    }

    /** Fails the row unless some devices have exactly as many messages stored as they sent. */
    void check(ToLongFunction<String> stored) {
        for (int device = 0; device < CHECKED_DEVICES; device++) {
            long found = stored.applyAsLong(devices.get(device));
            Bench.check(found == sent.get(device), "A device sent " + sent.get(device) + " messages, and has " + found);
        }
    }
}
