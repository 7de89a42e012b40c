package io.tieredstore.benchmarks.posts;

import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** People who follow 200 authors each, and the page that each must see in one store. For one thread. */
final class Readers {
    private static final int READERS = 100;
    private static final int FOLLOWED = 200;
    private static final int CALLS_PER_POST = 100;

    private record Reader(List<Long> follows, Set<Long> followed, List<Post> page) {}

    private final List<Reader> readers = new ArrayList<>();
    private final int authors;

    Readers(Archive archive, SplittableRandom random) {
        this.authors = archive.authors;
        for (int i = 0; i < READERS; i++) {
            List<Long> follows =
                    random.longs(0, authors).distinct().limit(FOLLOWED).boxed().toList();
            readers.add(new Reader(follows, new HashSet<>(follows), new ArrayList<>(archive.latestOf(follows))));
        }
    }

    /** Reads everyone's feed once, so that no timed call finds an author cold, then returns the mix of calls. */
    Contender calling(String name, Function<List<Long>, List<Post>> feed, UnaryOperator<Post> save) {
        readers.forEach(reader -> read(reader, feed));
        var calls = new AtomicLong();
        return Contender.of(name, random -> {
            if (calls.incrementAndGet() % CALLS_PER_POST == 0) {
                posted(save.apply(Post.draft(random.nextInt(authors), random)));
            } else {
                read(readers.get(random.nextInt(READERS)), feed);
            }
        });
    }

    private static void read(Reader reader, Function<List<Long>, List<Post>> feed) {
        Bench.check(feed.apply(reader.follows()).equals(reader.page()), "Wrong feed");
    }

    private void posted(Post post) {
        for (Reader reader : readers) {
            if (reader.followed().contains(post.authorId())) {
                reader.page().add(0, post);
                reader.page().remove(Archive.PAGE);
            }
        }
    }
}
