package io.tieredstore.benchmarks.posts;

import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import java.util.ArrayList;
import java.util.List;

/** New posts a second over one long stretch, until the Databus has caught up too: singly on 512 threads, which is the figure, and in batches. */
public final class SustainedInsert implements Row {

    private static final int BATCH = 1000;

    @Override
    public Result run(Bench bench) {
        var stores = new EmptyStores(bench);
        var details = new ArrayList<String>();
        List<Post> drafts = stores.drafts;
        double single = stores.sustain(
                "save on 512 threads",
                512,
                Contender.ours(random -> {
                    stores.repository.save(drafts.get(random.nextInt(drafts.size())));
                    stores.ourPosts.increment();
                }),
                details);
        stores.sustain(
                "saveAll of 1,000 on 2 threads",
                2,
                Contender.ours(random -> {
                            int from = random.nextInt(drafts.size() - BATCH);
                            stores.ourPosts.add(stores.repository
                                    .saveAll(drafts.subList(from, from + BATCH))
                                    .size());
                        })
                        .counting(BATCH),
                details);
        return new Result(single, single, null, "posts/s", details);
    }
}
