package io.tieredstore.stream;

import static java.time.temporal.ChronoUnit.DAYS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tieredstore.annotation.DeviceStream;
import io.tieredstore.annotation.Json;
import io.tieredstore.repository.StreamRepository;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.util.Assert;

/** What both stores promise. Each test has devices of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class StreamContract {
    @DeviceStream(device = "device", time = "at")
    record Reading(
            String device, Instant at, String type, @Json String body) {}

    interface Readings extends StreamRepository<Reading> {}

    enum Kind {
        RISE,
        FALL
    }

    @DeviceStream(device = "sensor", time = "seen", type = "kind", shards = 1, retention = "90d")
    record Pulse(double level, Kind kind, Instant seen, long sensor) {}

    interface Pulses extends StreamRepository<Pulse> {}

    /** A later release's {@link Reading}. */
    @DeviceStream(name = "reading", device = "device", time = "at")
    record RicherReading(
            Integer battery,
            int signal,
            String device,
            Instant at,
            String type,
            @Json String body) {}

    interface RicherReadings extends StreamRepository<RicherReading> {}

    static final Instant T = Instant.parse("2023-11-14T22:13:20Z");

    Instance instance;
    Readings readings;
    Pulses pulses;

    /** An application on this test class's database and store. */
    abstract Instance.Builder application(Class<?>... repositories);

    @BeforeAll
    void start() {
        instance = application(Readings.class, Pulses.class).start();
        readings = instance.get(Readings.class);
        pulses = instance.get(Pulses.class);
    }

    @AfterAll
    void stop() {
        instance.close();
    }

    static Instance.Builder withHBase(Instance.Builder application, String namespace) {
        return application
                .with("tiered.hbase.quorum", "127.0.0.1:" + Servers.hbase().port())
                .with("tiered.hbase.namespace", namespace)
                .with("tiered.hbase.client.hbase.client.pause", 50)
                .with("tiered.hbase.regions", 2);
    }

    static Reading reading(String device, long millis) {
        return new Reading(device, T.plusMillis(millis), null, "{\"n\":" + millis + "}");
    }

    static List<Reading> series(String device, int count) {
        return IntStream.range(0, count).mapToObj(i -> reading(device, i)).toList();
    }

    static List<Reading> all(Readings readings, String device) {
        return readings.range(device, Instant.MIN, Instant.MAX).toList();
    }

    @Test
    void append_twoInOneMillisecondAndAResend_storesTwo() {
        var first = new Reading("twins", T, "gps", "{\"a\":1}");
        var second = new Reading("twins", T, "gps", "{\"a\":2}");
        readings.append(first);
        readings.append(second);
        readings.append(first);
        readings.appendAll(List.of(second, first, first));

        assertThat(all(readings, "twins")).containsExactlyInAnyOrder(first, second);
    }

    @Test
    void range_similarNamesAndLateMessages_holdsOneDeviceInTimeOrder() {
        List<String> devices =
                List.of("dev", "dev1", "dev10", "dev ", "DEV", "dév", "dev\0", "dev%", "'; --", "😀".repeat(255));
        var shuffled = new ArrayList<Reading>();
        for (String device : devices) {
            LongStream.range(0, 6)
                    .forEach(i ->
                            shuffled.add(reading(device, Duration.ofDays(11 * i).toMillis())));
        }
        List<Reading> sorted = List.copyOf(shuffled);
        Collections.shuffle(shuffled, new Random(5));
        shuffled.forEach(readings::append);

        for (String device : devices) {
            List<Reading> expected =
                    sorted.stream().filter(r -> r.device().equals(device)).toList();
            assertThat(all(readings, device)).isEqualTo(expected);
            assertThat(readings.latest(device, 4))
                    .containsExactly(expected.get(5), expected.get(4), expected.get(3), expected.get(2));
        }
        assertThat(all(readings, "de")).isEmpty();
        assertThat(readings.latest("x".repeat(256), 1)).isEmpty();
        assertThat(readings.latest("\ud83d", 1)).isEmpty();
    }

    @Test
    void range_atTheEdgeOfAMonth_includesItsStartButNotItsEnd() {
        Instant newYear = Instant.parse("2024-01-01T00:00:00Z");
        readings.append(new Reading("edge", newYear.minusNanos(1), null, "1"));
        readings.append(new Reading("edge", newYear, null, "2"));

        assertThat(readings.range("edge", T, newYear))
                .containsExactly(new Reading("edge", newYear.minusNanos(1000), null, "1"));
        assertThat(readings.range("edge", newYear, Instant.MAX))
                .extracting(Reading::body)
                .containsExactly("2");
        assertThat(readings.range("edge", newYear.minusNanos(1), newYear)).hasSize(1);
        assertThat(readings.range("edge", newYear, newYear)).isEmpty();
    }

    @Test
    void read_manyPagesWithinOneInstant_hasNoGapOrRepeat() {
        List<Reading> sent = IntStream.range(0, 5000)
                .mapToObj(i -> new Reading("burst", T.plusMillis(i / 2500), null, "" + i))
                .toList();
        assertThat(readings.appendAll(sent)).isEqualTo(5000);

        var found = new ArrayList<>(all(readings, "burst"));
        assertThat(found).hasSize(5000).isSortedAccordingTo(Comparator.comparing(Reading::at));
        assertThat(Set.copyOf(found)).isEqualTo(Set.copyOf(sent));
        Collections.reverse(found);
        assertThat(readings.latest("burst", 3000)).isEqualTo(found.subList(0, 3000));
        assertThat(readings.latest("burst", 0)).isEmpty();
    }

    @Test
    void range_whileItIsConsumed_readsOnlyAsFarAsNeeded() {
        readings.appendAll(series("lazy", 100));
        Iterator<Reading> range = readings.range("lazy", T, Instant.MAX).iterator();
        range.next();
        readings.append(reading("lazy", 100));

        var rest = new ArrayList<Reading>();
        range.forEachRemaining(rest::add);
        assertThat(rest).hasSize(100).endsWith(reading("lazy", 100));
    }

    @Test
    void read_byType_hasOnlyThatType() {
        List<String> types = Arrays.asList("gps", "gps ", "GPS", "", null);
        readings.appendAll(IntStream.range(0, 500)
                .mapToObj(i -> new Reading("typed", T.plusMillis(i), types.get(i % 5), "" + i))
                .toList());

        for (String type : types.subList(0, 4)) {
            assertThat(readings.range("typed", type, T, Instant.MAX))
                    .hasSize(100)
                    .allMatch(r -> type.equals(r.type()));
        }
        assertThat(readings.latest("typed", "gps", 2)).extracting(Reading::body).containsExactly("495", "490");
        assertThat(readings.latest("typed", "other", 2)).isEmpty();
    }

    @Test
    void append_jsonOfAnyShape_comesBackAsSent() {
        List<String> bodies = Arrays.asList(
                " { \"b\" : 1.50 ,\r\n\t\"a\":1E+400, \"b\":-0 } ",
                "\"😀 \\ud83d \\u0000 \\/ 中文\"",
                "\uFEFF{}",
                "null",
                null,
                "9".repeat(5000),
                "{\"" + "k".repeat(60_000) + "\":0}",
                "[".repeat(200) + "]".repeat(200),
                "\"" + "é".repeat(524_000) + "\"");
        List<Reading> sent = IntStream.range(0, bodies.size())
                .mapToObj(i -> new Reading("shapes", T.plusMillis(i), null, bodies.get(i)))
                .toList();
        sent.forEach(readings::append);

        assertThat(all(readings, "shapes")).isEqualTo(sent);
    }

    static Stream<Arguments> badMessages() {
        return Stream.of(
                Arguments.of("is null", null),
                Arguments.of("no device. Set Reading.device", new Reading(null, T, null, "1")),
                Arguments.of("no device", new Reading("", T, null, "1")),
                Arguments.of("device has more than 255", new Reading("d".repeat(256), T, null, "1")),
                Arguments.of("type has more than 255", new Reading("d", T, "t".repeat(256), "1")),
                Arguments.of("no time. Set Reading.at", new Reading("d", null, null, "1")),
                Arguments.of("before 1970", new Reading("d", Instant.EPOCH.minusNanos(1), null, "1")),
                Arguments.of("366 days ahead", new Reading("d", Instant.now().plus(400, DAYS), null, "1")),
                Arguments.of("Reading.at cannot be stored", new Reading("d", Instant.MAX, null, "1")),
                Arguments.of("not valid JSON at line 2, column", new Reading("d", T, null, "{\n\"a\":}")),
                Arguments.of("not valid JSON", new Reading("d", T, null, "{\"a\":[1")),
                Arguments.of("not valid JSON", new Reading("d", T, null, "[\"\\x\"]")),
                Arguments.of("not valid JSON", new Reading("d", T, null, "\"open")),
                Arguments.of("a second value", new Reading("d", T, null, "{} {}")),
                Arguments.of("is empty", new Reading("d", T, null, " ")),
                Arguments.of("surrogate", new Reading("d", T, null, "\"\ud83d\"")),
                Arguments.of("more than 200 deep", new Reading("d", T, null, "[".repeat(201) + "]".repeat(201))),
                Arguments.of("the limit is 1048576", new Reading("d", T, null, "\"" + "é".repeat(524_288) + "\"")));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("badMessages")
    void appendAll_badMessage_storesExactlyThoseBeforeIt(String cause, Reading bad) {
        String device = UUID.randomUUID().toString();
        var refusal = catchThrowableOfType(
                InvalidMessageException.class,
                () -> readings.appendAll(
                        Arrays.asList(reading(device, 0), reading(device, 1), bad, reading(device, 3))));

        assertThat(refusal).hasMessageContainingAll("position 2", cause, "The 2 before it are stored");
        assertThat(refusal.position()).isEqualTo(2);
        assertThat(all(readings, device)).isEqualTo(series(device, 2));
        // Spring Data itself refuses a null argument.
        if (bad != null) {
            assertThatThrownBy(() -> readings.append(bad))
                    .isInstanceOf(InvalidMessageException.class)
                    .hasMessageContainingAll(cause, "Nothing was stored");
        }
    }

    @Test
    void appendAll_sourceFailsAfterSeveralBatches_storesWhatItGave() {
        Stream<Reading> source = IntStream.range(0, 9000).mapToObj(i -> {
            Assert.state(i < 8500, "the source broke");
            return reading("broken source", i);
        });

        assertThatThrownBy(() -> readings.appendAll(source)).hasMessage("the source broke");
        assertThat(all(readings, "broken source")).isEqualTo(series("broken source", 8500));
    }

    @Test
    void append_manyThreadsSendingTheSameMessages_storesEachOnce() throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(32);
        List<Callable<Object>> senders = IntStream.range(0, 32)
                .mapToObj(thread -> Executors.callable(
                        () -> series("crowd" + thread % 16, 40).forEach(readings::append)))
                .toList();
        for (Future<Object> sender : threads.invokeAll(senders)) {
            sender.get();
        }
        threads.shutdown();

        IntStream.range(0, 16)
                .forEach(i -> assertThat(all(readings, "crowd" + i)).isEqualTo(series("crowd" + i, 40)));
    }

    @Test
    void append_numericDeviceAndEnumType_isFoundByBoth() {
        Instant now = Instant.now().truncatedTo(ChronoUnit.MICROS);
        var rise = new Pulse(0.1, Kind.RISE, now.minus(89, DAYS), -7);
        var fall = new Pulse(-2, Kind.FALL, now, -7);
        pulses.appendAll(List.of(rise, fall));

        assertThat(pulses.latest(-7, 5)).containsExactly(fall, rise);
        assertThat(pulses.range(-7L, Kind.RISE, Instant.MIN, Instant.MAX)).containsExactly(rise);
    }

    @Test
    void read_pastTheRetention_isGoneAndCannotBeSentAgain() {
        var old = new Pulse(1, Kind.RISE, Instant.now().minus(90, DAYS).plusSeconds(2), 1);
        pulses.append(old);

        Instance.eventually().until(() -> pulses.latest(1, 1).isEmpty());
        assertThatThrownBy(() -> pulses.append(old))
                .isInstanceOf(InvalidMessageException.class)
                .hasMessageContaining("before the stream's retention");
    }

    @Test
    void read_badArguments_areRefused() {
        Map<String, Runnable> calls = Map.of(
                "Ask for 0 to 10000", () -> readings.latest("d", 10_001),
                "asked for -1", () -> readings.latest("d", -1),
                "Swap them", () -> readings.range("d", T, T.minusSeconds(1)),
                "Reading.device is a String, and the argument is a Long", () -> readings.latest(5L, 1),
                "Pulse.kind is a Kind", () -> pulses.latest(1, "RISE", 1));
        calls.forEach((cause, call) -> assertThatThrownBy(call::run)
                .isInstanceOf(InvalidDataAccessApiUsageException.class)
                .hasMessageContaining(cause));
    }

    @Test
    void append_twoReleasesSideBySide_readEachOtherAndShareResends() {
        readings.append(new Reading("releases", T, "a", "1"));
        try (Instance later = application(RicherReadings.class).start()) {
            RicherReadings richer = later.get(RicherReadings.class);
            var resent = new RicherReading(null, 0, "releases", T, "a", "1");
            var added = new RicherReading(80, 3, "releases", T.plusSeconds(1), "b", "2");
            richer.appendAll(List.of(resent, added));

            assertThat(richer.latest("releases", 5)).containsExactly(added, resent);
            assertThat(all(readings, "releases")).extracting(Reading::body).containsExactly("1", "2");
        }
    }
}
