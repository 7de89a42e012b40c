package io.tieredstore.benchmarks.posts;

import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.benchmarks.posts.rivals.ShardedPosts;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.UnaryOperator;

/** {@code save} of a new post, with its index row. */
public record Insert(int threads) implements Row {
    @Override
    public Result run(Bench bench) throws Exception {
        var stores = new EmptyStores(bench);
        Contender ours = saving(Contender.OURS, stores.repository::save, stores.drafts, stores.ourPosts);
        List<Contender> rivals = ShardedPosts.variants(bench, stores.rivalSchema, threads).stream()
                .map(rival -> saving(rival.name(), rival::save, stores.drafts, stores.rivalPosts))
                .toList();
        return stores.race(threads, ours, rivals);
    }

    private static Contender saving(String name, UnaryOperator<Post> save, List<Post> drafts, LongAdder saved) {
        return Contender.of(name, random -> {
            Post draft = drafts.get(random.nextInt(drafts.size()));
            Post post = save.apply(draft);
            Bench.check(post.equals(draft.with(post.key(), post.version())), "Wrong post");
            saved.increment();
        });
    }
}
