package io.tieredstore.benchmarks.startup;

import io.tieredstore.benchmarks.harness.Application;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Numbers;
import io.tieredstore.benchmarks.harness.Peer;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.benchmarks.harness.Schema;
import io.tieredstore.benchmarks.harness.Settings;
import io.tieredstore.benchmarks.startup.few.FewTables;
import io.tieredstore.benchmarks.startup.many.ManyTables;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.support.Waits;
import java.io.IOException;
import java.time.Duration;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;

/** The time from launching a JVM until it has served a read, with 12,288 tables over that with 16. */
public final class StartupGrowth implements Row {

    private static final String TEXT = "the first read";

    /** A store, and the row that its instances read. */
    private record Store(Schema schema, Class<?> repository, long id) {}

    @Override
    public Result run(Bench bench) throws IOException {
        // On servers of their own, so that the small store's Databus does not meet the large one's tables.
        Store few = fill(bench, bench.newSchema(), FewTables.class, 16, 0, id -> new FewTables.Note(id, TEXT));
        Store many =
                fill(bench, bench.newRivalSchema(), ManyTables.class, 12_288, 10, id -> new ManyTables.Note(id, TEXT));
        var withFew = new ArrayList<Double>();
        var withMany = new ArrayList<Double>();
        for (int round = 0; round < bench.settings().rounds(); round++) {
            withFew.add(millisToFirstRead(bench, few));
            withMany.add(millisToFirstRead(bench, many));
        }
        double ours = Numbers.median(withMany.stream().mapToDouble(Double::doubleValue));
        double small = Numbers.median(withFew.stream().mapToDouble(Double::doubleValue));
        return new Result(
                ours / small, ours, small, "ms", List.of("16 tables: " + withFew, "12,288 tables: " + withMany));
    }

    private static <T> Store fill(
            Bench bench,
            Schema schema,
            Class<? extends TieredRepository<T, Long>> repository,
            int tables,
            int pastMonths,
            LongFunction<T> row) {
        // Only while the tables are made, which would otherwise take several minutes.
        try (var unflushed = schema.withoutFlushes();
                Application application = bench.start(schema, repository)) {
            TieredRepository<T, Long> rows = application.get(repository);
            long id = 0;
            for (int back = 0; back <= pastMonths; back++) {
                id = rows.newIdAt(YearMonth.now(ZoneOffset.UTC)
                        .minusMonths(back)
                        .atDay(1)
                        .atStartOfDay()
                        .toInstant(ZoneOffset.UTC));
                rows.save(row.apply(id));
            }
            for (int tries = 0; schema.tables("note").size() != tables; tries++) {
                Bench.check(
                        tries < 120, "The store has " + schema.tables("note").size() + " tables, not " + tables);
                Waits.pause(Duration.ofSeconds(1));
            }
            application.awaitDatabus();
            return new Store(schema, repository, id);
        }
    }

    private static double millisToFirstRead(Bench bench, Store store) throws IOException {
        long start = System.nanoTime();
        try (Peer peer = bench.startPeer(store.schema(), store.repository(), FirstRead.class, "-XX:-AlwaysPreTouch")) {
            peer.send(store.id() + " " + store.repository().getName());
            Bench.check(peer.receive().contains(TEXT), "The first read gave another row");
            return (double) TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
        }
    }

    /** Answers an id and a repository's name with that row. */
    public static final class FirstRead implements Peer.Role, Peer.Impatient {
        private final Application application;

        public FirstRead(Application application, Settings settings) {
            this.application = application;
        }

        @Override
        public String answer(String request) {
            Long id = Long.valueOf(request.substring(0, request.indexOf(' ')));
            return request.endsWith(FewTables.class.getName())
                    ? application.get(FewTables.class).findById(id).toString()
                    : application.get(ManyTables.class).findById(id).toString();
        }
    }
}
