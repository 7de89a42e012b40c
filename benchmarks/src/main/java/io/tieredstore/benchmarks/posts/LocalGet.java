package io.tieredstore.benchmarks.posts;

import static java.util.Objects.requireNonNull;

import io.tieredstore.benchmarks.harness.Application;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.benchmarks.harness.Zipf;
import io.tieredstore.benchmarks.posts.rivals.RivalCaches;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.SplittableRandom;

/** {@code findById} from the heap, on one thread, with keys as skewed as those that a local cache is for. */
public final class LocalGet implements Row {
    private static final int SEQUENCE = 1 << 20;

    @Override
    public Result run(Bench bench) throws Exception {
        Archive archive = Archive.shared(bench);
        Application application = archive.startWarm(bench);
        var ids = new long[SEQUENCE];
        var authors = new long[SEQUENCE];
        var zipf = new Zipf(archive.posts.size());
        SplittableRandom random = bench.random("keys");
        for (int i = 0; i < SEQUENCE; i++) {
            Post post = archive.posts.get(zipf.next(random));
            ids[i] = post.key();
            authors[i] = post.authorId();
        }
        var rivals = new ArrayList<Contender>();
        for (var rival : new RivalCaches(bench, archive.posts).local().entrySet()) {
            rivals.add(looping(rival.getKey(), rival.getValue(), ids, authors));
        }
        Contender ours = looping(Contender.OURS, Archive.finder(application), ids, authors);
        return application.answeredBy("post", "local", () -> bench.race(1, ours, rivals));
    }

    /** As in JMH, each contender gets a copy of the loop's class, whose call site the compiler sees with one receiver. */
    private static Contender looping(String name, Finder finder, long[] ids, long[] authors)
            throws IOException, ReflectiveOperationException {
        try (InputStream code = requireNonNull(LookupLoop.class.getResourceAsStream("LookupLoop.class"))) {
            Object loop = MethodHandles.lookup()
                    .defineHiddenClass(code.readAllBytes(), true)
                    .lookupClass()
                    .getDeclaredConstructor(Finder.class, long[].class, long[].class)
                    .newInstance(finder, ids, authors);
            return Contender.of(name, (Contender.Call) loop).counting(LookupLoop.LOOKUPS);
        }
    }
}
