package io.tieredstore.benchmarks.posts;

import static java.util.Objects.requireNonNull;

import io.tieredstore.benchmarks.harness.Application;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.CpuTime;
import io.tieredstore.benchmarks.harness.Numbers;
import io.tieredstore.benchmarks.harness.Peer;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.benchmarks.harness.Schema;
import io.tieredstore.benchmarks.harness.Settings;
import io.tieredstore.benchmarks.posts.rivals.PostTables;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.HdrHistogram.Histogram;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * The time from the start of a change until a second JVM, which has the post in its heap and does not lead the Databus,
 * reads the new version. Both JVMs read the machine's monotonic clock.
 */
public final class Invalidation implements Row {
    private static final int POSTS = 1000;
    private static final String LOAD = "load";

    private static final String READ_ALL = "read all";

    private final boolean plainSql;

    private Invalidation(boolean plainSql) {
        this.plainSql = plainSql;
    }

    public static Invalidation bySave() {
        return new Invalidation(false);
    }

    public static Invalidation byPlainSql() {
        return new Invalidation(true);
    }

    @Override
    public Result run(Bench bench) throws IOException {
        Schema schema = bench.newSchema();
        Application application = bench.start(schema, PostRepository.class);
        PostRepository repository = application.get(PostRepository.class);
        SplittableRandom random = bench.random("posts");
        var posts = new ArrayList<>(repository.saveAll(
                IntStream.range(0, POSTS).mapToObj(i -> Post.draft(i, random)).toList()));
        var sql = new JdbcTemplate(application.get(DataSource.class));
        Consumer<Post> change = plainSql
                ? edited -> sql.update(
                        "UPDATE " + PostTables.content(edited.key())
                                + " SET text = ?, version = version + 1 WHERE id = ?",
                        edited.text(),
                        edited.key())
                : repository::save;
        Peer peer = bench.startPeer(schema, PostRepository.class, Watcher.class);

        Settings settings = bench.settings();
        warmUp(bench, peer, posts, change);
        var call = new Histogram(3);
        var fromCall = new Histogram(3);
        var fromReturn = new Histogram(3);
        var byRound = new ArrayList<String>();
        int turn = 0;
        for (int round = -2; round < settings.rounds(); round++) {
            var inRound = new Histogram(3);
            for (long end = System.nanoTime() + settings.round().toNanos();
                    end - System.nanoTime() > 0;
                    turn = (turn + 1) % POSTS) {
                Post edited = posts.get(turn).edited(random);
                long next = requireNonNull(edited.version()) + 1;
                peer.send(LOAD + " " + edited.key() + " " + edited.version());
                peer.receive();
                peer.send("await " + edited.key() + " " + next);
                long called = System.nanoTime();
                change.accept(edited);
                long returned = System.nanoTime();
                long read = Long.parseLong(peer.receive());
                posts.set(turn, edited.with(edited.key(), next));
                if (round >= 0) {
                    call.recordValue(returned - called);
                    inRound.recordValue(read - called);
                    fromReturn.recordValue(Math.max(0, read - returned));
                }
            }
            if (round >= 0) {
                fromCall.add(inRound);
                byRound.add(Numbers.plain(millis(inRound, 99)));
            }
        }
        double p99 = millis(fromCall, 99);
        return new Result(
                p99,
                p99,
                null,
                "ms",
                List.of(
                        describe("from the call", fromCall),
                        "its p99 by round: " + byRound,
                        describe("the call itself", call),
                        describe("from its return", fromReturn)));
    }

    /** Changes that come one at a time are too few to get the code of either JVM compiled. */
    private static void warmUp(Bench bench, Peer peer, List<Post> posts, Consumer<Post> change) {
        var free = new ConcurrentLinkedQueue<>(posts);
        Contender editing = Contender.ours(random -> {
            Post edited = free.remove().edited(random);
            change.accept(edited);
            free.add(edited.with(edited.key(), requireNonNull(edited.version()) + 1));
        });
        for (int round = 0; round < bench.settings().warmUps(); round++) {
            peer.send(READ_ALL);
            editing.repeat(8, bench.settings().round(), round);
            peer.receive();
            CpuTime.awaitIdle();
        }
        posts.clear();
        posts.addAll(free);
    }

    private static String describe(String what, Histogram nanos) {
        return "%s: p50 %s, p99 %s, longest %s ms, of %d changes"
                .formatted(
                        what,
                        Numbers.plain(millis(nanos, 50)),
                        Numbers.plain(millis(nanos, 99)),
                        Numbers.plain(millis(nanos, 100)),
                        nanos.getTotalCount());
    }

    private static double millis(Histogram nanos, double percentile) {
        return nanos.getValueAtPercentile(percentile) / 1e6;
    }

    /** Reads a post until it has a version, and says when that was. To load it is also to see it come from the heap. */
    public static final class Watcher implements Peer.Role {
        private static final long POLL_NANOS = 50_000;
        private static final Duration PATIENCE = Duration.ofSeconds(30);

        private final Application application;
        private final PostRepository repository;
        private final Duration round;

        public Watcher(Application application, Settings settings) {
            this.application = application;
            this.round = settings.round();
            this.repository = application.get(PostRepository.class);
        }

        @Override
        public String answer(String request) {
            if (request.equals(READ_ALL)) {
                List<Long> ids = repository.scan().map(Post::key).toList();
                Contender.ours(random -> Bench.check(
                                repository
                                        .findById(ids.get(random.nextInt(ids.size())))
                                        .isPresent(),
                                "A post is missing"))
                        .repeat(1, round, 0);
                return "";
            }
            String[] words = request.split(" ", -1);
            long id = Long.parseLong(words[1]);
            Long version = Long.valueOf(words[2]);
            boolean load = words[0].equals(LOAD);
            for (long start = System.nanoTime(); ; LockSupport.parkNanos(POLL_NANOS)) {
                long hits = load ? application.reads("post", "local") : 0;
                if (version.equals(repository.findById(id).orElseThrow().version())
                        && (!load || application.reads("post", "local") > hits)) {
                    return Long.toString(System.nanoTime());
                }
                Bench.check(
                        System.nanoTime() - start < PATIENCE.toNanos(), "The second JVM never read the new version");
            }
        }
    }
}
