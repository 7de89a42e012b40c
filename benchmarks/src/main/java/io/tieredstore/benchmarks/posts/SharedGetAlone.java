package io.tieredstore.benchmarks.posts;

import io.tieredstore.benchmarks.harness.Application;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import java.util.List;

/** {@code findById} from Redis on one thread, against a bare GET. */
public final class SharedGetAlone implements Row {
    @Override
    public Result run(Bench bench) {
        Archive archive = Archive.shared(bench);
        Application application = archive.startWarm(bench, Archive.NO_LOCAL_TIER);
        Contender ours = archive.reading(Contender.OURS, Archive.finder(application));
        Contender limit = new RawRedis(bench, archive.posts).get();
        return application.answeredBy("post", "shared", () -> bench.race(1, ours, List.of(limit)));
    }
}
