package io.tieredstore.benchmarks.posts;

import io.tieredstore.benchmarks.harness.Application;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.benchmarks.posts.rivals.RivalCaches;
import java.util.List;

/** {@code findById} from Redis on 64 threads. */
public final class SharedGetCrowd implements Row {
    @Override
    public Result run(Bench bench) {
        Archive archive = Archive.shared(bench);
        Application application = archive.startWarm(bench, Archive.NO_LOCAL_TIER);
        Contender ours = archive.reading(Contender.OURS, Archive.finder(application));
        List<Contender> rivals = archive.reading(new RivalCaches(bench, archive.posts).shared());
        return application.answeredBy("post", "shared", () -> bench.race(64, ours, rivals));
    }
}
