package io.tieredstore.benchmarks.posts;

import io.tieredstore.benchmarks.harness.Application;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.benchmarks.posts.rivals.ShardedPosts;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.ScrollPosition;

/** An author's latest 20 posts with the caches off, on one thread. Both sides read the same tables. */
public final class TimelineCold implements Row {
    @Override
    public Result run(Bench bench) throws Exception {
        Archive archive = Archive.shared(bench);
        Application application = archive.start(bench, Archive.NO_LOCAL_TIER, Archive.NO_SHARED_TIER);
        PostRepository repository = application.get(PostRepository.class);
        List<List<Post>> pages = LongStream.range(0, archive.authors)
                .mapToObj(author -> archive.latestOf(List.of(author)))
                .toList();
        Contender ours = paging(
                Contender.OURS,
                pages,
                author -> repository
                        .findByAuthorIdOrderByIdDesc(author, ScrollPosition.keyset(), Limit.of(Archive.PAGE))
                        .getContent());
        List<Contender> rivals = ShardedPosts.variants(bench, archive.schema, 1).stream()
                .map(rival -> paging(
                        rival.name(), pages, author -> rival.findAll(rival.latestIds(List.of(author), Archive.PAGE))))
                .toList();
        return application.answeredBy("post", "mysql", () -> bench.race(1, ours, rivals));
    }

    private static Contender paging(String name, List<List<Post>> pages, LongFunction<List<Post>> timeline) {
        return Contender.of(name, random -> {
            int author = random.nextInt(pages.size());
            Bench.check(timeline.apply(author).equals(pages.get(author)), "Wrong page");
        });
    }
}
