package io.tieredstore.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tieredstore.annotation.DeviceStream;
import io.tieredstore.repository.StreamRepository;
import io.tieredstore.stream.StreamContract.Reading;
import io.tieredstore.support.Combiner;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class MySqlStreamTest extends StreamContract {
    private final TestDatabase database = Servers.database();
    private final TcpProxy proxy = TcpProxy.to(database.port());

    @Override
    Instance.Builder application(Class<?>... repositories) {
        return Instance.on(database.via(proxy.port()), repositories);
    }

    @AfterAll
    void closeProxy() {
        instance.close();
        proxy.close();
    }

    @Test
    void append_goldenMessage_hasItsTableAndDigest() {
        readings.append(new Reading("golden", T.plusNanos(123_456_789), "gps", "{}"));

        assertThat(database.sql()
                        .queryForObject(
                                "SELECT CONCAT_WS(' ', at, LOWER(HEX(tiered_digest)), type, body) FROM reading_0002_202311 WHERE device = 'golden'",
                                String.class))
                .isEqualTo("2023-11-14 22:13:20.123456 15503e86c5d7dcbc94ce2946d0ec7efe gps {}");
        assertThat(database.sql()
                        .queryForList(
                                "SELECT CONCAT(name, ': ', value) FROM tiered_setting WHERE name LIKE 'stream.pulse%' ORDER BY name",
                                String.class))
                .containsExactly(
                        "stream.pulse: {\"format\":1,\"type\":\"kind\",\"retention\":\"PT2160H\"}",
                        "stream.pulse.store: mysql");
    }

    @Test
    void latest_deviceSilentForMonths_asksAllEmptyMonthsAtOnce() {
        readings.append(reading("silent", 0));
        readings.appendAll(IntStream.rangeClosed(1, 12)
                .mapToObj(month ->
                        reading("talkative", Duration.ofDays(30L * month).toMillis()))
                .toList());
        TcpProxy.Count statements = proxy.count("SELECT", "`reading_0");

        assertThat(readings.latest("silent", 10)).containsExactly(reading("silent", 0));
        assertThat(statements.get()).isEqualTo(3);
    }

    @Test
    void latest_inTheTwoNewestMonths_takesOneRoundTripAndKeepsTheOrder() {
        Instant nextMonth = YearMonth.now(ZoneOffset.UTC)
                .plusMonths(1)
                .atDay(1)
                .atStartOfDay()
                .toInstant(ZoneOffset.UTC);
        List<Reading> sent = LongStream.range(-3, 2)
                .mapToObj(millis -> new Reading("active", nextMonth.plusMillis(millis), null, "1"))
                .toList();
        readings.appendAll(sent);
        TcpProxy.Count statements = proxy.count("SELECT", "`reading_0");

        assertThat(readings.latest("active", 3)).containsExactly(sent.get(4), sent.get(3), sent.get(2));
        assertThat(statements.get()).isEqualTo(1);
    }

    @Test
    void append_whileAnotherIsInFlight_sharesOneRoundTrip() {
        readings.append(reading("combined", 0));
        TcpProxy.Count inserts = proxy.count("INSERT INTO `reading_");
        List<Thread> senders = IntStream.rangeClosed(1, 20)
                .mapToObj(i -> new Thread(() -> readings.append(reading("combined", i))))
                .toList();
        try (TcpProxy.Trap trap = proxy.holdReplyTo("INSERT INTO `reading_")) {
            senders.get(0).start();
            trap.awaitCaught();
            senders.stream().skip(1).forEach(Thread::start);
            Instance.eventually()
                    .until(() ->
                            senders.stream().skip(1).allMatch(t -> LockSupport.getBlocker(t) instanceof Combiner.Call));
        }
        Instance.eventually().until(() -> senders.stream().noneMatch(Thread::isAlive));

        assertThat(inserts.get()).isEqualTo(2);
        assertThat(all(readings, "combined")).isEqualTo(series("combined", 21));
    }

    @Test
    void appendAll_replyIsLost_tellsWhatIsSureAndTakesAResend() {
        List<Reading> sent = series("cut", 5000);
        try (TcpProxy.Trap trap = proxy.cutBeforeReplyTo("'cut'", ":4500}")) {
            var failure = catchThrowableOfType(IncompleteAppendException.class, () -> readings.appendAll(sent));

            assertThat(trap.hasCaught()).isTrue();
            assertThat(failure.stored()).isEqualTo(4000);
        }
        readings.appendAll(sent.subList(4000, 5000));
        assertThat(all(readings, "cut")).isEqualTo(sent);
    }

    @Test
    void start_withAShorterRetention_dropsExpiredMonths() {
        @DeviceStream(name = "event", device = "device", time = "at", shards = 2)
        record Kept(UUID device, Instant at) {}
        @DeviceStream(name = "event", device = "device", time = "at", shards = 2, retention = "30d")
        record Expiring(UUID device, Instant at) {}
        interface KeptEvents extends StreamRepository<Kept> {}
        interface ExpiringEvents extends StreamRepository<Expiring> {}
        UUID device = UUID.randomUUID();
        try (Instance first = application(KeptEvents.class).start()) {
            first.get(KeptEvents.class)
                    .appendAll(List.of(
                            new Kept(device, T), new Kept(device, Instant.now().minus(29, ChronoUnit.DAYS))));
        }
        assertThat(database.tables("event")).contains("event_0001_202311");

        try (Instance second = application(ExpiringEvents.class).start()) {
            Instance.eventually()
                    .until(() -> database.tables("event").stream().noneMatch(table -> table.endsWith("_202311")));
            assertThat(second.get(ExpiringEvents.class).latest(device, 5)).hasSize(1);
            second.awaitProven();
        }
    }

    @Test
    void start_withAnotherTypeField_isRefused() {
        @DeviceStream(name = "reading", device = "device", time = "at", type = "")
        record Untyped(String device, Instant at) {}
        interface UntypedReadings extends StreamRepository<Untyped> {}

        assertThatThrownBy(() -> application(UntypedReadings.class).start())
                .hasStackTraceContaining("'reading' is stored with the type in column 'type', but");
    }

    @DeviceStream(device = "device", time = "at", shards = 1)
    record Tagged(String device, Instant at, Map<String, Set<String>> tags, List<Integer> order) {}

    interface Taggeds extends StreamRepository<Tagged> {}

    @Test
    void append_equalMessagesWhoseMapsAndSetsIterateDifferently_storesOne() {
        try (Instance later =
                Instance.on(Servers.database(), Taggeds.class).withoutDatabus().start()) {
            var tags = new TreeMap<String, Set<String>>(
                    Map.of("a", new LinkedHashSet<>(List.of("x", "y")), "b", Set.of()));
            var reordered = new TreeMap<>(tags.descendingMap());
            reordered.put("a", new LinkedHashSet<>(List.of("y", "x")));
            later.get(Taggeds.class)
                    .appendAll(List.of(
                            new Tagged("d", T, tags, List.of(1, 2)),
                            new Tagged("d", T, reordered, List.of(1, 2)),
                            new Tagged("d", T, tags, List.of(2, 1))));
            assertThat(later.get(Taggeds.class).latest("d", 5)).hasSize(2);
        }
    }
}
