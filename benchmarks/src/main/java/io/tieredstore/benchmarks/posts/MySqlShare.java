package io.tieredstore.benchmarks.posts;

import io.tieredstore.benchmarks.harness.Application;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.Numbers;
import io.tieredstore.benchmarks.harness.Peer;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.benchmarks.harness.Settings;
import io.tieredstore.benchmarks.harness.Zipf;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.springframework.dao.OptimisticLockingFailureException;

/** The percentage of reads that reach MySQL while two warm JVMs read and edit posts as fast as they can. */
public final class MySqlShare implements Row {
    private static final int THREADS = 8;
    private static final int READS_PER_WRITE = 200;

    @Override
    public Result run(Bench bench) throws IOException {
        var archive = new Archive(bench);
        Application application = archive.start(bench);
        var ours = new Mix(application, bench.settings());
        Peer peer = bench.startPeer(archive.schema, PostRepository.class, Mix.class);
        SplittableRandom seeds = bench.random("rounds");
        var totals = new long[3];
        var shares = new ArrayList<String>();
        long selects = 0;
        for (int round = -bench.settings().warmUps(); round < bench.settings().rounds(); round++) {
            selects = round == 0 ? selects(archive) : selects;
            peer.send(Long.toString(seeds.nextLong()));
            long[] here = parse(ours.answer(Long.toString(seeds.nextLong())));
            long[] there = parse(peer.receive());
            if (round >= 0) {
                Arrays.setAll(totals, i -> totals[i] + here[i] + there[i]);
                shares.add(Numbers.plain(100.0 * (here[0] + there[0]) / (here[1] + there[1])));
            }
        }
        double share = 100.0 * totals[0] / totals[1];
        double seconds = bench.settings().rounds() * bench.settings().round().toMillis() / 1e3;
        return new Result(
                share,
                share,
                null,
                "%",
                List.of(
                        "by round: " + shares,
                        "%s reads and %s writes a second; %s loads and %s SELECTs of all kinds for each write"
                                .formatted(
                                        Numbers.plain(totals[1] / seconds),
                                        Numbers.plain(totals[2] / seconds),
                                        Numbers.plain((double) totals[0] / totals[2]),
                                        Numbers.plain((double) (selects(archive) - selects) / totals[2]))));
    }

    private static long selects(Archive archive) {
        return archive.schema
                .sql()
                .query("SHOW GLOBAL STATUS LIKE 'Com_select'", (row, n) -> row.getLong(2))
                .get(0);
    }

    private static long[] parse(String answer) {
        return Stream.of(answer.split(" ", -1)).mapToLong(Long::parseLong).toArray();
    }

    /** Runs a round for a seed, and answers with its loads from MySQL, its reads and its writes. */
    public static final class Mix implements Peer.Role {
        private final Application application;
        private final PostRepository repository;
        private final Duration round;
        private final List<Long> byRank;
        private final Zipf zipf;

        public Mix(Application application, Settings settings) {
            this.application = application;
            this.repository = application.get(PostRepository.class);
            this.round = settings.round();
            this.byRank =
                    new ArrayList<>(repository.scan().map(Post::key).sorted().toList());
            Collections.shuffle(byRank, new Random(settings.seed()));
            this.zipf = new Zipf(byRank.size());
            Bench.check(repository.findAllById(byRank).size() == settings.posts(), "Posts are missing");
        }

        @Override
        public String answer(String seed) {
            long loadsBefore = application.reads("post", "mysql");
            var reads = new LongAdder();
            long writes = Contender.ours(random -> reads.add(readAndEdit(random)))
                    .repeat(THREADS, round, Long.parseLong(seed))
                    .operations();
            return (application.reads("post", "mysql") - loadsBefore) + " " + reads + " " + writes;
        }

        /** Edits the last post that it reads. After a conflict it reads that again, which counts too. */
        private int readAndEdit(SplittableRandom random) {
            for (int i = 1; i < READS_PER_WRITE; i++) {
                read(byRank.get(zipf.next(random)));
            }
            Long id = byRank.get(zipf.next(random));
            for (int reads = READS_PER_WRITE; ; reads++) {
                try {
                    repository.save(read(id).edited(random));
                    return reads;
                } catch (OptimisticLockingFailureException conflict) {
                    Bench.check(reads < 100 * READS_PER_WRITE, "An edit keeps meeting conflicts");
                }
            }
        }

        private Post read(Long id) {
            Post post = repository.findById(id).orElseThrow();
            Bench.check(id.equals(post.id()), "Wrong post");
            return post;
        }
    }
}
