package io.tieredstore.benchmarks.posts;

import io.tieredstore.benchmarks.harness.Application;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.Entrant;
import io.tieredstore.benchmarks.harness.Jmh;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.benchmarks.harness.Zipf;
import io.tieredstore.benchmarks.posts.rivals.RivalCaches;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SplittableRandom;

/** {@code findById} from the heap, on one thread, with keys as skewed as those that a local cache is for. */
public final class LocalGet implements Row {

    @Override
    public Result run(Bench bench) {
        Archive archive = Archive.shared(bench);
        Application application = archive.startWarm(bench);
        var ids = new long[LocalLookups.SEQUENCE];
        var authors = new long[ids.length];
        var zipf = new Zipf(archive.posts.size());
        SplittableRandom random = bench.random("keys");
        for (int i = 0; i < ids.length; i++) {
            Post post = archive.posts.get(zipf.next(random));
            ids[i] = post.key();
            authors[i] = post.authorId();
        }
        var finders = new LinkedHashMap<String, Finder>();
        finders.put(Contender.OURS, Archive.finder(application));
        finders.putAll(new RivalCaches(bench, archive.posts).local());
        LocalLookups.NEXT.set(new LocalLookups.Work(ids, authors, List.copyOf(finders.values())));
        bench.own(() -> LocalLookups.NEXT.set(null));

        var entrants = new ArrayList<Entrant>();
        finders.keySet()
                .forEach(name ->
                        entrants.add(Jmh.entrant(name, LocalLookups.class, LocalLookups.METHODS.get(entrants.size()))));
        return application.answeredBy(
                "post", "local", () -> bench.race(entrants.get(0), entrants.subList(1, entrants.size())));
    }
}
