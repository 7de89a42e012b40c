package io.tieredstore.benchmarks.posts;

import io.tieredstore.benchmarks.harness.Application;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.Numbers;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Round;
import io.tieredstore.benchmarks.harness.Schema;
import io.tieredstore.benchmarks.harness.Settings;
import io.tieredstore.benchmarks.posts.rivals.PostTables;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** Empty tables for each side of a row that writes, and a count of the posts that each side has acknowledged. */
final class EmptyStores {
    final PostRepository repository;
    final Schema rivalSchema;
    final List<Post> drafts;
    final LongAdder ourPosts = new LongAdder();
    final LongAdder rivalPosts = new LongAdder();

    private final Bench bench;
    private final Schema ourSchema;
    private final Application application;

    EmptyStores(Bench bench) {
        this.bench = bench;
        this.ourSchema = bench.newSchema();
        this.application = bench.start(ourSchema, PostRepository.class);
        this.repository = application.get(PostRepository.class);
        this.rivalSchema = PostTables.copyDefinitions(ourSchema, bench.newRivalSchema());
        SplittableRandom random = bench.random("drafts");
        this.drafts = Stream.generate(() -> Post.draft(random.nextInt(Archive.authors(bench)), random))
                .limit(bench.settings().posts())
                .toList();
    }

    /** Lets the Databus catch up after each of our rounds, and checks in the end that every post is stored. */
    Result race(int threads, Contender ours, List<Contender> rivals) {
        Result result = bench.race(threads, ours.afterEachRound(application::awaitDatabus), rivals);
        PostTables.checkCount(ourSchema, ourPosts.sum());
        PostTables.checkCount(rivalSchema, rivalPosts.sum());
        return result;
    }

    /** Runs our side alone for twice as long as all rounds of a race, and returns its rate with the wait for the Databus. */
    double sustain(String name, int threads, Contender ours, List<String> details) {
        Settings settings = bench.settings();
        Contender settling = ours.afterEachRound(application::awaitDatabus);
        settling.repeat(threads, settings.round().multipliedBy(2), settings.seed());
        Round round =
                settling.repeat(threads, settings.round().multipliedBy(2L * settings.rounds()), settings.seed() + 1);
        PostTables.checkCount(ourSchema, ourPosts.sum());
        details.add(
                name + ": " + Numbers.plain(round.perSecond()) + "/s, " + Numbers.plain(round.perSecondWithAfterwork())
                        + "/s with the wait; " + round.cpu().perOperation(round.operations()));
        return round.perSecondWithAfterwork();
    }
}
