package io.tieredstore.benchmarks.posts;

import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.benchmarks.posts.rivals.JdbcBatch;
import io.tieredstore.benchmarks.posts.rivals.PostTables;
import java.util.List;

/** One {@code saveAll} of as many new posts as the data set has, against a JDBC batch. */
public final class BulkInsert implements Row {
    @Override
    public Result run(Bench bench) {
        var stores = new EmptyStores(bench);
        List<Post> drafts = stores.drafts;
        Contender ours = Contender.ours(
                random -> stores.ourPosts.add(stores.repository.saveAll(drafts).size()));
        var batch = new JdbcBatch(bench, stores.rivalSchema);
        Contender limit = Contender.of("JDBC batch", random -> {
            batch.insert(drafts.stream().map(PostTables::identify).toList());
            stores.rivalPosts.add(drafts.size());
        });
        return stores.race(1, ours.counting(drafts.size()), List.of(limit.counting(drafts.size())));
    }
}
