package io.tieredstore.benchmarks.posts;

import io.tieredstore.benchmarks.harness.Application;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.benchmarks.posts.rivals.ShardedPosts;
import java.util.List;

/** {@code findById} with the caches off, on one thread. Both sides read the same tables. */
public final class SqlGet implements Row {
    @Override
    public Result run(Bench bench) throws Exception {
        Archive archive = Archive.shared(bench);
        Application application = archive.start(bench, Archive.NO_LOCAL_TIER, Archive.NO_SHARED_TIER);
        Contender ours = archive.reading(Contender.OURS, Archive.finder(application));
        List<Contender> rivals = ShardedPosts.variants(bench, archive.schema, 1).stream()
                .map(rival -> archive.reading(rival.name(), rival::find))
                .toList();
        return application.answeredBy("post", "mysql", () -> bench.race(1, ours, rivals));
    }
}
