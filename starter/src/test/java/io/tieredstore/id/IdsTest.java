package io.tieredstore.id;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.CatalogIdLedger;
import io.tieredstore.catalog.DdlMode;
import io.tieredstore.catalog.Leases;
import io.tieredstore.sql.DatabaseSettings;
import io.tieredstore.sql.Databases;
import io.tieredstore.support.Closer;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TestDatabase;
import io.tieredstore.testing.Threads;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.dao.TransientDataAccessResourceException;

/** Ids on the real ledger, with a clock that the test moves. */
class IdsTest {

    /** 15 leased workers, and 64 ids a millisecond. */
    private static final IdLayout SMALL = new IdLayout(IdLayout.DEFAULT.epoch(), 0, 4, 6);

    private static final Instant START = Instant.parse("2026-06-01T00:00:00Z");

    private final TestDatabase database = Servers.database();
    private final AtomicReference<Instant> now = new AtomicReference<>(START);
    private final Set<Long> issued = new HashSet<>();

    @AutoClose
    private final Closer closer = new Closer();

    private final Catalog catalog = new Catalog(
            closer.add(new Databases(List.of(new DatabaseSettings(
                    "default",
                    database.url(),
                    database.server().username(),
                    database.server().password(),
                    4)))),
            SMALL,
            DdlMode.AUTO);

    @Test
    void newId_manyThreadsAndInstancesInOneMillisecond_neverRepeatsAndGrows() {
        List<Ids> instances = List.of(instance(), instance(), instance());

        List<List<Long>> perThread = Threads.together(
                6,
                i -> Stream.generate(() -> instances.get(i % 3).newId(0))
                        .limit(2000)
                        .toList());

        perThread.forEach(ids -> assertThat(ids).isSorted());
        assertThat(perThread.stream().flatMap(List::stream).distinct().count()).isEqualTo(12_000);
    }

    @Test
    void newId_clockStepsBack_neverRepeats() {
        Ids ids = instance();
        for (Duration step : List.of(
                Duration.ZERO, Duration.ofMillis(-1), Duration.ofMinutes(-30), Duration.ofDays(-2), Duration.ZERO)) {
            now.set(START.plus(step));
            issue(ids);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void newId_restartOnTheSameWorkerWithAnEarlierClock_neverRepeats(boolean crash) {
        leaveOneWorker();
        Ids before = instance();
        issue(before);
        if (crash) {
            expireLease();
        } else {
            before.close();
        }

        now.set(START.minusMillis(1));

        issue(instance());
    }

    @Test
    void newId_pausedPastItsLease_neverRepeatsItsSuccessors() {
        leaveOneWorker();
        Ids paused = instance();
        issue(paused);
        expireLease();
        Ids successor = instance();

        for (int minutes : List.of(0, 4)) {
            now.set(START.plus(Duration.ofMinutes(minutes)));
            issue(successor);
            issue(paused);
        }

        now.set(START.plus(Duration.ofMinutes(6)));
        issue(successor);
        assertThatThrownBy(() -> paused.newId(0))
                .isInstanceOf(TransientDataAccessResourceException.class)
                .hasMessageContainingAll("All 15 id workers", "worker-bits");
    }

    @Test
    void newId_clockFarBehindEveryFreeWorker_isRefused() {
        leaveOneWorker();
        Ids ids = instance();
        issue(ids);
        now.set(START.minus(Duration.ofDays(1)));

        assertThatThrownBy(() -> ids.newId(0))
                .isInstanceOf(TransientDataAccessResourceException.class)
                .hasMessageContaining("Correct the clock");
    }

    @Test
    void newIdAt_oneMillisecondOnSeveralInstances_neverRepeatsAndSaysWhenUsedUp() {
        Ids first = instance();
        issue(first);
        for (Ids ids : List.of(first, instance(), first, instance())) {
            for (int i = 0; i < 16; i++) {
                long id = ids.newIdAt(START, 0);
                assertThat(issued.add(id)).isTrue();
                assertThat(ids.decode(id).time()).isEqualTo(START);
            }
        }

        assertThatThrownBy(() -> first.newIdAt(START, 0))
                .isInstanceOf(InvalidDataAccessApiUsageException.class)
                .hasMessageContaining("used up");
    }

    @Test
    void newIdAt_beforeTheEpochOrFarAhead_isRefused() {
        Ids ids = instance();

        for (Instant time :
                List.of(Instant.MIN, SMALL.epoch().minusNanos(1), START.plus(Duration.ofDays(2)), Instant.MAX)) {
            assertThatThrownBy(() -> ids.newIdAt(time, 0))
                    .isInstanceOf(InvalidDataAccessApiUsageException.class)
                    .hasMessageContaining("Give a time from");
        }
    }

    private Ids instance() {
        return closer.add(new Ids(SMALL, new CatalogIdLedger(catalog), now::get));
    }

    private void issue(Ids ids) {
        for (int i = 0; i < 200; i++) {
            assertThat(issued.add(ids.newId(0))).as("a new id at %s", now).isTrue();
        }
    }

    private void leaveOneWorker() {
        var others = new Leases(catalog);
        IntStream.range(1, 15).forEach(worker -> others.acquire("worker:" + worker, Duration.ofHours(1)));
    }

    private void expireLease() {
        assertThat(database.sql().update("UPDATE tiered_lease SET expires = '2000-01-01' WHERE name = 'worker:0'"))
                .isEqualTo(1);
    }
}
