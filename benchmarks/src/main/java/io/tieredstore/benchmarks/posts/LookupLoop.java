package io.tieredstore.benchmarks.posts;

import io.tieredstore.benchmarks.harness.Contender;
import java.util.SplittableRandom;

/** Looks up a stretch of a prepared sequence of ids, and uses each answer, so that no look-up can be optimized away. */
final class LookupLoop implements Contender.Call {
    static final int LOOKUPS = 4096;

    private final Finder finder;
    private final long[] ids;
    private final long[] authors;

    LookupLoop(Finder finder, long[] ids, long[] authors) {
        this.finder = finder;
        this.ids = ids;
        this.authors = authors;
    }

    @Override
    public void run(SplittableRandom random) throws Exception {
        int from = random.nextInt(ids.length - LOOKUPS);
        for (int i = from; i < from + LOOKUPS; i++) {
            Post post = finder.find(ids[i]);
            if (post == null || post.authorId() != authors[i]) {
                throw new IllegalStateException("Wrong post");
            }
        }
    }
}
