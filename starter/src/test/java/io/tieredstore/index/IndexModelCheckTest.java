package io.tieredstore.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.annotation.Unique;
import io.tieredstore.id.Ids;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.data.annotation.Id;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.Window;

/** Random work on two servers and two instances, compared with a map. */
class IndexModelCheckTest {

    enum Visibility {
        PUBLIC,
        FRIENDS,
        PRIVATE
    }

    @Sharded(shards = 2, period = ShardPeriod.MONTH)
    @IndexContent(
            owner = "authorId",
            index = {"visibility", "score"})
    @IndexContent(owner = "topic", byPeriod = false)
    record Post(
            @Id Long id,
            long authorId,
            Visibility visibility,
            Integer score,
            String topic,
            @Unique String slug,
            String text) {}

    interface Posts extends TieredRepository<Post, Long> {
        Window<Post> findByAuthorIdOrderByIdDesc(long authorId, ScrollPosition position, Limit limit);

        Window<Post> findByAuthorIdInOrderByIdAsc(Collection<Long> authorIds, ScrollPosition position, Limit limit);

        List<Post> findByAuthorIdInAndVisibilityInOrderByIdDesc(
                Collection<Long> authorIds, Collection<Visibility> visibilities, Limit limit);

        Stream<Post> findByAuthorIdAndScoreBetween(long authorId, int from, int to);

        List<Post> findByAuthorIdAndIdBetweenOrderByIdAsc(long authorId, Instant from, Instant to);

        List<Long> findIdsByTopicOrderByIdDesc(String topic);

        List<Post> findTop3ByAuthorIdAndVisibilityNotAndScoreIsNull(long authorId, Visibility visibility);

        long countByAuthorIdAndVisibility(long authorId, Visibility visibility);

        boolean existsByAuthorIdAndScoreGreaterThan(long authorId, int score);

        long deleteByAuthorIdAndScore(long authorId, int score);

        Optional<Post> findBySlug(String slug);
    }

    private static final Instant START = Instant.parse("2024-01-01T00:00:00Z");
    private static final long SPAN_MILLIS = Duration.ofDays(420).toMillis();
    private static final int AUTHORS = 8;

    private final Random random = new Random(Long.getLong("seed", 20_240_101));
    private final TreeMap<Long, Post> model = new TreeMap<>();

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void randomWork_answersAsTheModelDoes(boolean cached) {
        Instance.Builder application = Instance.of(Posts.class)
                .database("a", Servers.database())
                .database("b", Servers.databaseOnMariaDb())
                .with("tiered.entities.post.cache.local", cached)
                .with("tiered.entities.post.cache.tier", cached ? "redis" : "none");
        try (Instance one = application.startProven();
                Instance two = application.startProven()) {
            List<Posts> instances = List.of(one.get(Posts.class), two.get(Posts.class));
            Ids ids = one.get(Ids.class);
            instances
                    .get(0)
                    .saveAll(Stream.generate(() -> post(instances.get(0).newIdAt(time()), null))
                            .limit(400)
                            .toList())
                    .forEach(p -> model.put(p.id(), p));
            for (int round = 0; round < 8; round++) {
                Posts writer = instances.get(round % 2);
                for (int step = 0; step < 25; step++) {
                    write(writer);
                    // The writer reads its own writes at once.
                    compare(writer, ids, random.nextLong());
                }
                long seed = random.nextLong();
                Posts other = instances.get(1 - round % 2);
                Instance.eventually()
                        .untilAsserted(() -> LongStream.range(0, AUTHORS).forEach(author -> {
                            assertThat(timeline(other, author, 30))
                                    .isEqualTo(expected(true, p -> p.authorId() == author));
                            compare(other, ids, seed + author);
                        }));
            }
        }
    }

    private void write(Posts posts) {
        Post existing = List.copyOf(model.values()).get(random.nextInt(model.size()));
        String slug = random.nextInt(3) == 0 ? "slug" + random.nextInt(12) : null;
        switch (random.nextInt(7)) {
            case 0 -> save(posts, post(null, slug));
            case 1 -> save(posts, post(posts.newIdAt(time()), slug));
            case 2, 3 -> save(posts, post(existing.id(), slug));
            case 4 ->
                save(
                        posts,
                        new Post(
                                existing.id(),
                                existing.authorId(),
                                existing.visibility(),
                                existing.score(),
                                existing.topic(),
                                existing.slug(),
                                "edited"));
            case 5 -> {
                posts.deleteById(existing.id());
                model.remove(existing.id());
            }
            default -> {
                int score = random.nextInt(40);
                List<Post> doomed =
                        expected(true, p -> p.authorId() == existing.authorId() && Objects.equals(p.score(), score));
                assertThat(posts.deleteByAuthorIdAndScore(existing.authorId(), score))
                        .isEqualTo(doomed.size());
                doomed.forEach(p -> model.remove(p.id()));
            }
        }
    }

    private void save(Posts posts, Post post) {
        if (post.slug() != null
                && model.values().stream().anyMatch(p -> post.slug().equals(p.slug()) && !p.id().equals(post.id()))) {
            assertThatThrownBy(() -> posts.save(post)).isInstanceOf(DuplicateKeyException.class);
        } else {
            Post saved = posts.save(post);
            model.put(saved.id(), saved);
        }
    }

    private void compare(Posts posts, Ids ids, long seed) {
        var pick = new Random(seed);
        long author = author(pick);
        Set<Long> authors = pick.longs(3, 0, AUTHORS + 1).boxed().collect(Collectors.toSet());
        int limit = 1 + pick.nextInt(70);
        int score = pick.nextInt(40);
        Visibility visibility = Visibility.values()[pick.nextInt(3)];
        Set<Visibility> shown = EnumSet.of(visibility, Visibility.PUBLIC);
        Instant from = START.plusMillis(pick.nextLong(SPAN_MILLIS));
        Instant to = from.plus(Duration.ofDays(pick.nextInt(120)));
        String topic = "topic " + pick.nextInt(4);
        String slug = "slug" + pick.nextInt(12);

        assertThat(timeline(posts, author, 20 + limit)).isEqualTo(expected(true, p -> p.authorId() == author));
        assertThat(pages(position -> posts.findByAuthorIdInOrderByIdAsc(authors, position, Limit.of(40 + limit))))
                .isEqualTo(expected(false, p -> authors.contains(p.authorId())));
        assertThat(posts.findByAuthorIdInAndVisibilityInOrderByIdDesc(authors, shown, Limit.of(limit)))
                .isEqualTo(
                        expected(true, p -> authors.contains(p.authorId()) && shown.contains(p.visibility())).stream()
                                .limit(limit)
                                .toList());
        assertThat(posts.findByAuthorIdAndScoreBetween(author, score, score + 15)
                        .toList())
                .isEqualTo(expected(
                        true,
                        p -> p.authorId() == author
                                && p.score() != null
                                && p.score() >= score
                                && p.score() <= score + 15));
        assertThat(posts.findByAuthorIdAndIdBetweenOrderByIdAsc(author, from, to))
                .isEqualTo(expected(
                        false,
                        p -> p.authorId() == author
                                && !ids.decode(p.id()).time().isBefore(from)
                                && !ids.decode(p.id()).time().isAfter(to)));
        assertThat(posts.findIdsByTopicOrderByIdDesc(topic))
                .isEqualTo(expected(true, p -> topic.equals(p.topic())).stream()
                        .map(Post::id)
                        .toList());
        assertThat(posts.findTop3ByAuthorIdAndVisibilityNotAndScoreIsNull(author, visibility))
                .isEqualTo(
                        expected(true, p -> p.authorId() == author && p.visibility() != visibility && p.score() == null)
                                .stream()
                                .limit(3)
                                .toList());
        assertThat(posts.countByAuthorIdAndVisibility(author, visibility))
                .isEqualTo(expected(true, p -> p.authorId() == author && p.visibility() == visibility)
                        .size());
        assertThat(posts.existsByAuthorIdAndScoreGreaterThan(author, score))
                .isEqualTo(!expected(true, p -> p.authorId() == author && p.score() != null && p.score() > score)
                        .isEmpty());
        assertThat(posts.findBySlug(slug))
                .isEqualTo(expected(true, p -> slug.equals(p.slug())).stream().findFirst());
    }

    private static List<Post> timeline(Posts posts, long author, int limit) {
        return pages(position -> posts.findByAuthorIdOrderByIdDesc(author, position, Limit.of(limit)));
    }

    private static List<Post> pages(Function<ScrollPosition, Window<Post>> query) {
        Window<Post> window = query.apply(ScrollPosition.keyset());
        var all = new ArrayList<>(window.getContent());
        while (window.hasNext()) {
            window = query.apply(window.positionAt(window.size() - 1));
            all.addAll(window.getContent());
        }
        return all;
    }

    private List<Post> expected(boolean descending, Predicate<Post> filter) {
        return (descending ? model.descendingMap() : model)
                .values().stream().filter(filter).toList();
    }

    private Post post(Long id, String slug) {
        return new Post(
                id,
                author(random),
                Visibility.values()[random.nextInt(3)],
                random.nextInt(5) == 0 ? null : random.nextInt(40),
                random.nextBoolean() ? null : "topic " + random.nextInt(4),
                slug,
                "text " + random.nextInt());
    }

    // Skewed, so that some owners outgrow their cached head and others have empty months.
    private static long author(Random random) {
        return (long) (Math.pow(random.nextDouble(), 2.5) * AUTHORS);
    }

    private Instant time() {
        return START.plusMillis(random.nextLong(SPAN_MILLIS));
    }
}
