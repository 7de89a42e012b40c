package io.tieredstore.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.Signals;
import io.tieredstore.testing.TestDatabase;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.TransientDataAccessException;

class HBaseStreamTest extends StreamContract {
    private final TestDatabase database = Servers.database();

    @Override
    Instance.Builder application(Class<?>... repositories) {
        var application = withHBase(Instance.on(database, repositories), "contract")
                .with("tiered.databus.enabled", false)
                .with("tiered.entities.reading.store", "hbase");
        return repositories.length > 1 ? application.with("tiered.entities.pulse.store", "hbase") : application;
    }

    @Test
    void append_goldenMessage_hasItsKeyAndCell() throws IOException {
        readings.append(new Reading("golden", T.plusNanos(123_456_789), "gps", "{}"));

        var configuration = HBaseConfiguration.create();
        configuration.set(
                "hbase.zookeeper.quorum", "127.0.0.1:" + Servers.hbase().port());
        try (var connection = ConnectionFactory.createConnection(configuration);
                var table = connection.getTable(TableName.valueOf("contract:reading"));
                var expiring = connection.getTable(TableName.valueOf("contract:pulse"))) {
            byte[] key = HexFormat.of()
                    .parseHex("f2" + "010c676f6c64656e" + "00060a2418202240" + "15503e86c5d7dcbc94ce2946d0ec7efe");
            var cell = table.get(new Get(key)).getColumnLatestCell("d".getBytes(UTF_8), "m:gps".getBytes(UTF_8));

            assertThat(CellUtil.cloneValue(cell)).asHexString().isEqualTo("01060667707308047B7D");
            assertThat(cell.getTimestamp()).isEqualTo(1_700_000_000_123L);
            assertThat(table.getDescriptor().getColumnFamilies()[0].getTimeToLive())
                    .isEqualTo(Integer.MAX_VALUE);
            assertThat(expiring.getDescriptor().getColumnFamilies()[0].getTimeToLive())
                    .isEqualTo(90 * 86_400);
        }
        assertThat(database.tables("reading")).isEmpty();
    }

    @Test
    void start_withStoreMysql_isRefused() {
        assertThatThrownBy(() -> application(Readings.class)
                        .with("tiered.entities.reading.store", "mysql")
                        .start())
                .hasStackTraceContaining("The messages of 'reading' are in HBase");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void append_hbaseFrozen_failsInTimeAndTakesTheResendOnce() {
        try (Instance impatient =
                application(Readings.class).with("tiered.hbase.timeout", "2s").start()) {
            Readings sender = impatient.get(Readings.class);
            sender.append(reading("frozen", 0));
            Signals.pause(Servers.hbase().pid());
            try {
                long start = System.nanoTime();
                assertThatThrownBy(() -> sender.append(reading("frozen", 1)))
                        .isInstanceOf(TransientDataAccessException.class)
                        .hasMessageContaining("HBase");
                assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(5));

                // The next calls do not wait to find that out again.
                start = System.nanoTime();
                assertThatThrownBy(() -> sender.append(reading("frozen", 1)))
                        .isInstanceOf(TransientDataAccessException.class);
                assertThatThrownBy(() -> sender.latest("frozen", 1)).isInstanceOf(TransientDataAccessException.class);
                assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(1));
            } finally {
                Signals.resume(Servers.hbase().pid());
            }
            Instance.eventually()
                    .ignoreExceptionsInstanceOf(TransientDataAccessException.class)
                    .untilAsserted(() -> sender.append(reading("frozen", 1)));
            assertThat(all(sender, "frozen")).isEqualTo(series("frozen", 2));
        }
    }

    @Test
    void append_hbaseKilledUnderLoad_failsInTimeAndLosesNothingAcknowledged() throws Exception {
        Set<Reading> acknowledged = ConcurrentHashMap.newKeySet();
        ExecutorService threads = Executors.newCachedThreadPool();
        try (Instance impatient =
                application(Readings.class).with("tiered.hbase.timeout", "2s").start()) {
            Readings sender = impatient.get(Readings.class);
            var failures = new ArrayList<Future<Throwable>>();
            for (int thread = 0; thread < 32; thread++) {
                String device = "killed" + thread;
                failures.add(threads.submit(() -> catchThrowableOfType(Throwable.class, () -> {
                    for (int i = 0; i < 1_000_000; i++) {
                        sender.append(reading(device, i));
                        acknowledged.add(reading(device, i));
                    }
                })));
            }
            var pulled = new AtomicLong();
            Stream<Reading> bulk =
                    IntStream.range(0, 5_000_000).mapToObj(i -> reading("killed bulk", pulled.getAndIncrement()));
            Future<IncompleteAppendException> bulkFailure = threads.submit(
                    () -> catchThrowableOfType(IncompleteAppendException.class, () -> sender.appendAll(bulk)));
            Instance.eventually().until(() -> acknowledged.size() > 500 && pulled.get() > 20_000);

            long stored;
            Servers.hbase().kill();
            try {
                for (Future<Throwable> failure : failures) {
                    assertThat(failure.get(10, TimeUnit.SECONDS))
                            .isInstanceOf(TransientDataAccessException.class)
                            .hasMessageContaining("HBase");
                }
                stored = bulkFailure.get(10, TimeUnit.SECONDS).stored();
                assertThat(pulled.get() - stored).as("messages held in memory").isLessThanOrEqualTo(8000);
            } finally {
                Servers.hbase().restart();
            }

            Instance.eventually()
                    .atMost(Duration.ofSeconds(90))
                    .ignoreExceptionsInstanceOf(DataAccessException.class)
                    .untilAsserted(() -> {
                        var found = new HashSet<Reading>();
                        IntStream.range(0, 32).forEach(thread -> found.addAll(all(sender, "killed" + thread)));
                        assertThat(acknowledged.stream().filter(message -> !found.contains(message)))
                                .isEmpty();
                        assertThat(sender.range("killed bulk", T, T.plusMillis(stored))
                                        .count())
                                .isEqualTo(stored);
                        // The other tests find it ready too.
                        pulses.latest(0, 1);
                    });
            sender.append(reading("after the kill", 0));
            assertThat(all(readings, "after the kill")).hasSize(1);
        } finally {
            threads.shutdownNow();
        }
    }
}
