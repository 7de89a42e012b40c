package io.tieredstore.stream;

import static io.tieredstore.stream.StreamContract.all;
import static io.tieredstore.stream.StreamContract.reading;
import static io.tieredstore.stream.StreamContract.series;
import static io.tieredstore.stream.StreamContract.withHBase;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.stream.StreamContract.Reading;
import io.tieredstore.stream.StreamContract.Readings;
import io.tieredstore.stream.StreamContract.RicherReading;
import io.tieredstore.stream.StreamContract.RicherReadings;
import io.tieredstore.support.Closer;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.TestDatabase;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.InvalidDataAccessApiUsageException;

class MoveToHBaseTest {
    private static final String STORE = "tiered.entities.reading.store";
    private static final String COPY = "ORDER BY `device`";

    private final TestDatabase database = Servers.database();
    private final Closer closer = new Closer();
    private final TcpProxy proxy = closer.add(TcpProxy.to(database.port()));
    private final ExecutorService threads = Executors.newCachedThreadPool();

    @AfterEach
    void close() {
        threads.shutdownNow();
        closer.close();
    }

    @Test
    void moveToHBase_whileOthersWrite_losesNothingAndSwitchesThemOver() throws Exception {
        Readings writer = start(application(Readings.class), Readings.class);
        Readings mover = start(application(Readings.class), Readings.class);
        var richer = new RicherReading(80, 3, "richer", StreamContract.T, "gps", "1");
        RicherReadings laterRelease = start(application(RicherReadings.class), RicherReadings.class);
        laterRelease.append(richer);
        writer.appendAll(series("old", 3000));
        assertThatThrownBy(
                        () -> application(Readings.class).with(STORE, "hbase").start())
                .hasStackTraceContaining("has messages in MySQL, which " + STORE + "=hbase would hide")
                .hasStackTraceContaining("moveToHBase()");

        // One write reaches MySQL while the copy is under way, and another only after the move has ended.
        try (TcpProxy.Trap straggler = proxy.holdRequest("INSERT", "'straggler'");
                TcpProxy.Trap lastPage = proxy.holdReplyTo(COPY, "_0003_202311")) {
            Future<?> late = threads.submit(() -> writer.appendAll(series("straggler", 1)));
            straggler.awaitCaught();
            Future<Long> move = threads.submit(mover::moveToHBase);
            lastPage.awaitCaught();
            writer.append(reading("golden", 0));
            assertThat(all(mover, "golden")).hasSize(1);
            lastPage.release();
            assertThat(move.get()).isEqualTo(3001);
            straggler.release();
            late.get();
        }

        database.tables("reading").forEach(table -> database.sql().execute("TRUNCATE " + table));
        writer.append(reading("old", 3000));
        for (Readings readings :
                List.of(writer, start(application(Readings.class).with(STORE, "hbase"), Readings.class))) {
            assertThat(all(readings, "old")).isEqualTo(series("old", 3001));
            assertThat(all(readings, "golden")).hasSize(1);
            assertThat(all(readings, "straggler")).hasSize(1);
        }
        assertThat(laterRelease.latest("richer", "gps", 5)).containsExactly(richer);
        assertThat(mover.moveToHBase()).isZero();
    }

    @Test
    void moveToHBase_failsAndIsRepeated_leavesMySqlInChargeUntilItSucceeds() {
        Readings withoutHBase =
                start(Instance.on(database, Readings.class).with("tiered.databus.enabled", false), Readings.class);
        Readings mover = start(application(Readings.class), Readings.class);
        withoutHBase.append(reading("d", 0));
        assertThatThrownBy(withoutHBase::moveToHBase)
                .isInstanceOf(InvalidDataAccessApiUsageException.class)
                .hasMessageContaining("Set tiered.hbase.quorum");

        try (TcpProxy.Trap trap = proxy.cutBeforeReplyTo(COPY)) {
            assertThatThrownBy(mover::moveToHBase).isInstanceOf(DataAccessException.class);
            assertThat(trap.hasCaught()).isTrue();
        }
        withoutHBase.append(reading("d", 1));

        assertThat(mover.moveToHBase()).isEqualTo(2);
        assertThat(all(mover, "d")).isEqualTo(series("d", 2));
        Reading tooLate = reading("d", 2);
        assertThatThrownBy(() -> withoutHBase.append(tooLate))
                .isInstanceOf(DataAccessResourceFailureException.class)
                .hasMessageContainingAll("has moved", "tiered.hbase.quorum");
    }

    @Test
    void start_storeHbaseOnAnEmptyStream_needsNoMove() {
        Readings earlier = start(application(Readings.class), Readings.class);
        start(application(Readings.class).with(STORE, "hbase"), Readings.class).append(reading("d", 0));

        assertThat(all(earlier, "d")).hasSize(1);
    }

    private Instance.Builder application(Class<?> repository) {
        return withHBase(Instance.on(database.via(proxy.port()), repository), database.name())
                .with("tiered.databus.enabled", false);
    }

    private <R> R start(Instance.Builder application, Class<R> repository) {
        return closer.add(application.start()).get(repository);
    }
}
