package io.tieredstore.benchmarks.posts;

import io.tieredstore.benchmarks.harness.Application;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.Schema;
import io.tieredstore.support.Chunks;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/** Half a year of posts, about 50 to an author, in a database that the rows which only read share. */
final class Archive {
    static final String NO_LOCAL_TIER = "tiered.entities.post.cache.local=false";
    static final String NO_SHARED_TIER = "tiered.entities.post.cache.tier=none";

    private static final Duration HISTORY = Duration.ofDays(180);
    static final int PAGE = 20;

    private static final int POSTS_PER_AUTHOR = 50;
    private static final int AT_ONCE = 1000;

    final Schema schema;
    final List<Post> posts = new ArrayList<>();
    final int authors;

    private final Map<Long, List<Post>> byAuthor = new HashMap<>();

    /** Empty until the first application starts on it. */
    Archive(Bench bench) {
        this.schema = bench.newSchema();
        this.authors = authors(bench);
    }

    static int authors(Bench bench) {
        return bench.settings().posts() / POSTS_PER_AUTHOR;
    }

    static Archive shared(Bench bench) {
        return bench.fixture(Archive.class, () -> new Archive(bench));
    }

    Application start(Bench bench, String... properties) {
        Application application = bench.start(schema, PostRepository.class, properties);
        if (posts.isEmpty()) {
            posts.addAll(load(bench, application.get(PostRepository.class)));
            application.awaitDatabus();
        }
        return application;
    }

    private List<Post> load(Bench bench, PostRepository repository) {
        SplittableRandom random = bench.random("posts");
        Instant now = Instant.now();
        var drafts = new ArrayList<Post>();
        for (int i = 0; i < bench.settings().posts(); i++) {
            long id = repository.newIdAt(now.minusMillis(random.nextLong(HISTORY.toMillis())));
            drafts.add(Post.draft(random.nextInt(authors), random).with(id, null));
        }
        return repository.saveAll(drafts);
    }

    /** Starts an application, and reads every post into its caches. */
    Application startWarm(Bench bench, String... properties) {
        Application application = start(bench, properties);
        PostRepository repository = application.get(PostRepository.class);
        // Fills of the shared tier are not waited for, but the second pass queues behind them.
        for (int pass = 0; pass < 2; pass++) {
            for (List<Post> chunk : Chunks.of(posts, AT_ONCE)) {
                Bench.check(repository.findAllById(ids(chunk)).equals(chunk), "Wrong posts while warming up");
            }
        }
        return application;
    }

    static List<Long> ids(List<Post> some) {
        var ids = new ArrayList<Long>(some.size());
        some.forEach(post -> ids.add(post.key()));
        return ids;
    }

    Post any(SplittableRandom random) {
        return posts.get(random.nextInt(posts.size()));
    }

    /** The newest page of these authors' posts. */
    List<Post> latestOf(Collection<Long> authorIds) {
        if (byAuthor.isEmpty()) {
            byAuthor.putAll(posts.stream().collect(Collectors.groupingBy(Post::authorId)));
        }
        return authorIds.stream()
                .flatMap(author -> byAuthor.getOrDefault(author, List.of()).stream())
                .sorted(Comparator.comparingLong(Post::key).reversed())
                .limit(PAGE)
                .toList();
    }

    static Finder finder(Application application) {
        PostRepository repository = application.get(PostRepository.class);
        return id -> repository.findById(id).orElse(null);
    }

    /** Reads uniformly chosen posts, and compares all of each. */
    Contender reading(String name, Finder finder) {
        return Contender.of(name, random -> {
            Post expected = any(random);
            Bench.check(expected.equals(finder.find(expected.key())), "Wrong post");
        });
    }

    List<Contender> reading(Map<String, Finder> finders) {
        return finders.entrySet().stream()
                .map(entry -> reading(entry.getKey(), entry.getValue()))
                .toList();
    }
}
