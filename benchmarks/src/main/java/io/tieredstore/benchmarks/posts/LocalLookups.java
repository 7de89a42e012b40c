package io.tieredstore.benchmarks.posts;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** JMH's side of {@link LocalGet}. Each contender has a method, and so a call site, of its own. */
@State(Scope.Thread)
public class LocalLookups {

    static final int SEQUENCE = 1 << 20;

    /** The ids to look up in turn, the author of each, and the contenders in the order of the methods. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Work(long[] ids, long[] authors, List<Finder> finders) {}

    static final List<String> METHODS =
            List.of("ours", "cacheable", "jetCache", "jetCacheDirectly", "redisson", "redissonWithObjectKeys");
    static final AtomicReference<@Nullable Work> NEXT = new AtomicReference<>();

    private final Work work = requireNonNull(NEXT.get());
    private final long[] ids = work.ids();
    private final long[] authors = work.authors();
    private final Finder[] finders = work.finders().toArray(Finder[]::new);
    private int at;

    @Benchmark
    public Post ours() throws Exception {
        return checked(finders[0].find(ids[at]));
    }

    @Benchmark
    public Post cacheable() throws Exception {
        return checked(finders[1].find(ids[at]));
    }

    @Benchmark
    public Post jetCache() throws Exception {
        return checked(finders[2].find(ids[at]));
    }

    @Benchmark
    public Post jetCacheDirectly() throws Exception {
        return checked(finders[3].find(ids[at]));
    }

    @Benchmark
    public Post redisson() throws Exception {
        return checked(finders[4].find(ids[at]));
    }

    @Benchmark
    public Post redissonWithObjectKeys() throws Exception {
        return checked(finders[5].find(ids[at]));
    }

    private Post checked(@Nullable Post post) {
        if (post == null || post.authorId() != authors[at]) {
            throw new IllegalStateException("Wrong post");
        }
        at = (at + 1) & (SEQUENCE - 1);
        return post;
    }
}
