package io.tieredstore.benchmarks.posts;

import io.tieredstore.benchmarks.harness.Application;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import java.util.List;

/** {@code findAllById} of 20 from Redis on one thread, against a bare MGET. */
public final class SharedMultiGet implements Row {
    private static final int KEYS = 20;

    @Override
    public Result run(Bench bench) {
        Archive archive = Archive.shared(bench);
        Application application = archive.startWarm(bench, Archive.NO_LOCAL_TIER);
        PostRepository repository = application.get(PostRepository.class);
        List<Long> ids = Archive.ids(archive.posts);
        // Warming up compared every field. Doing so here would be a fifth of our time, and none of the limit's.
        Contender ours = Contender.ours(random -> {
            int from = random.nextInt(ids.size() - KEYS);
            List<Post> found = repository.findAllById(ids.subList(from, from + KEYS));
            for (int i = 0; i < KEYS; i++) {
                Post post = found.get(i);
                Bench.check(post.key() == ids.get(from + i) && post.text().length() == Post.TEXT_BYTES, "Wrong post");
            }
        });
        Contender limit = new RawRedis(bench, archive.posts).multiGet(KEYS);
        return application.answeredBy("post", "shared", () -> bench.race(1, ours, List.of(limit)));
    }
}
