package io.tieredstore.benchmarks.posts;

import com.alicp.jetcache.Cache;
import io.tieredstore.benchmarks.harness.Application;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.benchmarks.harness.Schema;
import io.tieredstore.benchmarks.posts.rivals.JdbcBatch;
import io.tieredstore.benchmarks.posts.rivals.JetCaches;
import io.tieredstore.benchmarks.posts.rivals.PostTables;
import io.tieredstore.benchmarks.posts.rivals.RivalCaches;
import io.tieredstore.benchmarks.posts.rivals.ShardedPosts;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.springframework.data.domain.Limit;

/** The latest 20 posts of 200 authors, on one thread. Every hundredth call posts, and each later feed must show it. */
public final class FeedWarm implements Row {
    @Override
    public Result run(Bench bench) throws Exception {
        var archive = new Archive(bench);
        Application application = archive.startWarm(bench);
        PostRepository repository = application.get(PostRepository.class);
        Contender ours = new Readers(archive, bench.random("readers"))
                .calling(
                        Contender.OURS,
                        authors -> repository.findByAuthorIdInOrderByIdDesc(authors, Limit.of(Archive.PAGE)),
                        repository::save)
                .afterEachRound(application::awaitDatabus);
        List<Contender> rivals = rivals(bench, archive);
        return application.countingReads(
                "post",
                () -> bench.race(1, ours, rivals),
                keys -> Bench.check(
                        keys.getOrDefault("local", 0L) > 10 * keys.getOrDefault("mysql", 0L), "Not warm: " + keys));
    }

    private static List<Contender> rivals(Bench bench, Archive archive) throws SQLException, IOException {
        Schema schema = PostTables.copyDefinitions(archive.schema, bench.newRivalSchema());
        new JdbcBatch(bench, schema).insert(archive.posts);
        Cache<Long, Post> cache = new JetCaches(bench).twoLevels();
        RivalCaches.chunks(archive.posts).forEach(cache::putAll);
        var readers = new Readers(archive, bench.random("readers"));
        return ShardedPosts.variants(bench, schema, 1).stream()
                .map(store -> readers.calling(
                        store.name() + ", JetCache",
                        authors -> {
                            List<Long> ids = store.latestIds(authors, Archive.PAGE);
                            Map<Long, Post> found = cache.getAll(new HashSet<>(ids));
                            return ids.stream().map(found::get).toList();
                        },
                        draft -> {
                            Post post = store.save(draft);
                            cache.put(post.key(), post);
                            return post;
                        }))
                .toList();
    }
}
