package io.tieredstore.benchmarks.growth;

import static java.util.Objects.requireNonNull;

import io.tieredstore.benchmarks.growth.Items.Item;
import io.tieredstore.benchmarks.harness.Application;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.Numbers;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.benchmarks.harness.Texts;
import io.tieredstore.support.Chunks;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.domain.Limit;

/** How much longer a call takes at ten times the rows, months, tables and follows. The figure is the worst of the first three. */
public final class Growth implements Row {

    private static final int ROWS = 20_000;
    private static final int MONTHS = 3;
    private static final int PER_OWNER = 10;
    private static final int FOLLOWS = 200;
    private static final Limit PAGE = Limit.of(20);

    private interface Maker<T> {
        T make(@Nullable Long id, long ownerId, String body);
    }

    /** One filled entity, and its calls by name. */
    private record Store(Map<String, Contender.Call> calls, Function<Integer, Contender.Call> feed, long heap) {}

    @Override
    public Result run(Bench bench) {
        Application application = bench.start(bench.newSchema(), Items.class);
        // First, so that no measured heap has the classes, pools and buffers that all share.
        Store cached = fill(bench, application, Items.FollowedRepository.class, Items.Followed::new, ROWS, MONTHS);
        Store usual = fill(bench, application, Items.UsualRepository.class, Items.Usual::new, ROWS, MONTHS);
        var larger = new LinkedHashMap<String, Store>();
        larger.put(
                "rows",
                fill(bench, application, Items.MoreRowsRepository.class, Items.MoreRows::new, 10 * ROWS, MONTHS));
        larger.put(
                "months",
                fill(bench, application, Items.MoreMonthsRepository.class, Items.MoreMonths::new, ROWS, 10 * MONTHS));
        larger.put(
                "tables",
                fill(bench, application, Items.MoreTablesRepository.class, Items.MoreTables::new, ROWS, MONTHS));

        var details = new ArrayList<>(List.of("heap kept for the usual size: " + usual.heap() / 1024 + " KB"));
        var factors = new ArrayList<Double>();
        larger.forEach((what, store) -> {
            store.calls()
                    .forEach((call, ten) -> factors.add(compare(
                            bench,
                            application,
                            call + ", ten times the " + what,
                            requireNonNull(usual.calls().get(call)),
                            ten,
                            details)));
            details.add("heap kept for ten times the " + what + ": " + store.heap() / 1024 + " KB");
        });
        compare(
                bench,
                application,
                "cold feed, ten times the follows",
                usual.feed().apply(FOLLOWS),
                usual.feed().apply(10 * FOLLOWS),
                details);
        compare(
                bench,
                application,
                "warm feed, ten times the follows",
                cached.feed().apply(FOLLOWS),
                cached.feed().apply(10 * FOLLOWS),
                details);
        return new Result(Collections.max(factors), Collections.max(factors), null, "times", details);
    }

    private static double compare(
            Bench bench,
            Application application,
            String name,
            Contender.Call usual,
            Contender.Call tenTimes,
            List<String> details) {
        Result result = bench.sprint(
                1,
                Contender.of("usual", usual).afterEachRound(application::awaitDatabus),
                Contender.of("ten times", tenTimes).afterEachRound(application::awaitDatabus));
        details.add("%s: %s times as long, %s us for %s"
                .formatted(
                        name,
                        Numbers.plain(result.figure()),
                        Numbers.plain(1e6 / requireNonNull(result.rival())),
                        Numbers.plain(1e6 / result.ours())));
        return result.figure();
    }

    private static <T extends Item> Store fill(
            Bench bench,
            Application application,
            Class<? extends Items.Repository<T>> type,
            Maker<T> maker,
            int rows,
            int months) {
        Items.Repository<T> repository = application.get(type);
        SplittableRandom seeded = bench.random("items");
        String body = Texts.of(100, seeded);
        int owners = rows / PER_OWNER;
        var ids = new long[rows];
        long before = liveHeap();
        Instant now = Instant.now();
        Arrays.setAll(
                ids,
                i -> repository.newIdAt(now.minusMillis(
                        seeded.nextLong(Duration.ofDays(30L * months).toMillis()))));
        Chunks.forEach(
                IntStream.range(0, rows).mapToObj(i -> maker.make(ids[i], i % owners, body)),
                10_000,
                repository::insertAll);
        application.awaitDatabus();
        long heap = liveHeap() - before;

        var calls = new LinkedHashMap<String, Contender.Call>();
        calls.put("findById", random -> {
            int row = random.nextInt(rows);
            Bench.check(repository.findById(ids[row]).orElseThrow().ownerId() == row % owners, "Wrong row");
        });
        calls.put(
                "timeline",
                random -> Bench.check(
                        repository
                                        .findByOwnerIdIn(List.of(random.nextLong(owners)), PAGE)
                                        .size()
                                == PER_OWNER,
                        "Wrong page"));
        // For owners that no timeline reads.
        calls.put(
                "save",
                random -> requireNonNull(repository
                        .save(maker.make(null, -1 - random.nextLong(100), body))
                        .id()));
        return new Store(
                calls,
                follows -> {
                    List<Long> followed = LongStream.range(0, follows).boxed().toList();
                    return random -> Bench.check(
                            repository.findByOwnerIdIn(followed, PAGE).size() == PAGE.max(), "Wrong feed");
                },
                heap);
    }

    private static long liveHeap() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
