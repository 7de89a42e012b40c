package io.tieredstore.repository;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.id.DecodedId;
import io.tieredstore.id.Ids;
import io.tieredstore.routing.Routing;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TestDatabase;
import io.tieredstore.testing.Threads;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.Transient;
import org.springframework.data.annotation.Version;

class TieredRepositoryTest {

    @Sharded(shards = 4, period = ShardPeriod.MONTH, flag = 5)
    record Post(@Id Long id, String text, @Version Long version) {}

    @Sharded(shards = 3, allowFullScan = true)
    record Item(@Id String id, String text) {}

    @Sharded
    record Token(@Id UUID id, List<String> scopes) {}

    static class Base {
        @Id
        long id;

        @Version
        int version;
    }

    @Sharded
    static class Draft extends Base {
        String text;
        Instant at;
        List<String> tags = new ArrayList<>();
        byte[] bytes;

        @Transient
        String scratch;
    }

    interface Posts extends TieredRepository<Post, Long> {}

    interface Items extends TieredRepository<Item, String> {}

    interface Tokens extends TieredRepository<Token, UUID> {}

    interface Drafts extends TieredRepository<Draft, Long> {}

    private static final TestDatabase DATABASE = Servers.database();

    @AutoClose
    private static Instance instance;

    private final Posts posts = instance.get(Posts.class);
    private final Items items = instance.get(Items.class);
    private final Drafts drafts = instance.get(Drafts.class);

    @BeforeAll
    static void start() {
        instance = Instance.on(DATABASE, Posts.class, Items.class, Tokens.class, Drafts.class)
                .withoutDatabus()
                .with("tiered.max-staleness", "1h")
                .start();
    }

    @Test
    void save_nullId_issuesOneThatTellsItsTimeFlagAndTable() {
        Post post = posts.save(new Post(null, "a", null));

        DecodedId id = instance.get(Ids.class).decode(post.id());
        assertThat(Duration.between(id.time(), Instant.now()).abs()).isLessThan(Duration.ofMinutes(1));
        assertThat(id.flag()).isEqualTo(5);
        assertThat(DATABASE.tableHolding("post", post.id()))
                .isEqualTo("post_000%d_%tY%<tm"
                        .formatted(Routing.shardOf(post.id(), 4), id.time().atOffset(ZoneOffset.UTC)));
    }

    @Test
    void save_nullStringOrUuidKey_issuesOne() {
        Item item = items.save(new Item(null, "a"));
        Token token = instance.get(Tokens.class).save(new Token(null, List.of()));

        assertThat(items.findById(item.id())).contains(item);
        assertThat(instance.get(Tokens.class).findById(token.id())).contains(token);
        assertThat(token.id().version()).isEqualTo(7);
    }

    @Test
    void save_assignedId_insertsThenUpdatesWhileInsertNeverUpdates() {
        items.save(new Item("assigned", "a"));
        items.save(new Item("assigned", "b"));

        assertThatThrownBy(() -> items.insert(new Item("assigned", "c"))).isInstanceOf(DuplicateKeyException.class);
        assertThat(items.findById("assigned")).contains(new Item("assigned", "b"));
    }

    @Test
    void saveAll_sameKeyTwice_keepsTheLast() {
        items.saveAll(List.of(new Item("twice", "a"), new Item("twice", "b")));

        assertThat(items.findById("twice")).contains(new Item("twice", "b"));
    }

    @Test
    void version_stale_isRefusedBySaveAndDelete() {
        Post first = posts.save(new Post(null, "a", null));
        Post second = posts.save(new Post(first.id(), "b", first.version()));

        assertThat(List.of(first.version(), second.version())).containsExactly(0L, 1L);
        assertThatThrownBy(() -> posts.save(first))
                .isInstanceOf(OptimisticLockingFailureException.class)
                .hasMessageContaining("Read it again");
        assertThatThrownBy(() -> posts.delete(first)).isInstanceOf(OptimisticLockingFailureException.class);
        assertThatThrownBy(() -> posts.save(new Post(first.id(), "c", null))).isInstanceOf(DuplicateKeyException.class);
        assertThat(posts.findById(first.id())).contains(second);

        posts.delete(second);
        assertThatThrownBy(() -> posts.save(second)).isInstanceOf(OptimisticLockingFailureException.class);
        assertThat(posts.existsById(first.id())).isFalse();
    }

    @Test
    void version_staleInABatch_writesNoneOfIt() {
        List<Post> saved = posts.saveAll(Collections.nCopies(8, new Post(null, "a", null)));
        var edits = new ArrayList<Post>();
        saved.forEach(post -> edits.add(new Post(post.id(), "b", edits.size() == 5 ? 9L : post.version())));

        assertThatThrownBy(() -> posts.saveAll(edits)).isInstanceOf(OptimisticLockingFailureException.class);
        assertThat(posts.findAllById(saved.stream().map(Post::id).toList())).isEqualTo(saved);
    }

    @Test
    void version_contended_losesNoUpdate() {
        long id = posts.save(new Post(null, "", null)).id();

        List<Integer> wins = Threads.together(4, thread -> {
            int won = 0;
            for (int attempt = 0; attempt < 25; attempt++) {
                Post post = posts.findById(id).orElseThrow();
                try {
                    posts.save(new Post(id, post.text() + "x", post.version()));
                    won++;
                } catch (OptimisticLockingFailureException lost) {
                    assertThat(posts.findById(id).orElseThrow().version()).isGreaterThan(post.version());
                }
            }
            return won;
        });

        assertThat(posts.findById(id).orElseThrow().text())
                .isNotEmpty()
                .hasSize(wins.stream().mapToInt(n -> n).sum());
    }

    @Test
    void save_mutableClass_setsIdVersionAndStoredValuesOnIt() {
        var draft = new Draft();
        draft.at = Instant.ofEpochSecond(1, 1999);
        draft.scratch = "kept";

        assertThat(drafts.save(draft)).isSameAs(draft);
        assertThat(drafts.save(draft).version).isEqualTo(2);
        assertThat(draft.at).isEqualTo(Instant.ofEpochSecond(1, 1000));
        assertThat(draft.scratch).isEqualTo("kept");
        assertThat(drafts.findById(draft.id).orElseThrow().scratch).isNull();
    }

    @Test
    void findById_callerChangesSavedOrReturnedObjects_givesWhatIsStored() {
        var draft = new Draft();
        draft.text = "stored";
        draft.tags.add("stored");
        draft.bytes = new byte[] {1};
        long id = drafts.save(draft).id;

        for (int i = 0; i < 3; i++) {
            draft.text = "changed";
            draft.tags.add("changed");
            draft.bytes[0]++;
            draft = drafts.findById(id).orElseThrow();

            assertThat(draft.text).isEqualTo("stored");
            assertThat(draft.tags).containsExactly("stored");
            assertThat(draft.bytes).containsExactly(1);
        }
        assertThat(instance.tiersDuring("draft", () -> drafts.findById(id))).containsExactly("local");
    }

    @Test
    void findById_record_isSharedOnlyIfDeeplyImmutable() {
        Tokens tokens = instance.get(Tokens.class);
        UUID token = tokens.save(new Token(null, List.of("read"))).id();
        long post = posts.save(new Post(null, "a", null)).id();
        eventually()
                .until(() -> instance.tiersDuring("token", () -> tokens.findById(token))
                        .contains("local"));

        tokens.findById(token).orElseThrow().scopes().add("write");

        assertThat(tokens.findById(token).orElseThrow().scopes()).containsExactly("read");
        eventually()
                .untilAsserted(() -> assertThat(posts.findById(post))
                        .containsSame(posts.findById(post).orElseThrow()));
    }

    @Test
    void idsNeverIssued_areAbsentAndMakeNoTables() {
        List<Long> never = List.of(42L, 0L, -1L, Long.MIN_VALUE, Long.MAX_VALUE);
        Post post = posts.save(new Post(null, "a", null));

        never.forEach(id -> assertThat(posts.findById(id)).isEmpty());
        assertThat(posts.findAllById(List.of(43L, post.id(), -2L, post.id() + 1, Long.MAX_VALUE - 1)))
                .containsExactly(post);
        posts.deleteAllById(never);
        assertThatThrownBy(() -> posts.save(new Post(42L, "a", 3L)))
                .isInstanceOf(OptimisticLockingFailureException.class);
        assertThat(DATABASE.tables("post")).noneMatch(table -> table.matches(".*_(19\\d\\d|2000|2069)\\d\\d"));
    }

    @ParameterizedTest
    @ValueSource(longs = {-1, Long.MAX_VALUE})
    void save_negativeOrFarFutureId_isRefused(long id) {
        assertThatThrownBy(() -> posts.save(new Post(id, "a", null)))
                .isInstanceOf(DataIntegrityViolationException.class)
                .hasMessageContainingAll("Post.id", "newIdAt");
    }

    @Test
    void newIdAt_past_landsInThatMonth() {
        Post post = posts.insert(new Post(posts.newIdAt(Instant.parse("2011-02-28T23:59:59.9999Z")), "a", null));

        assertThat(DATABASE.tableHolding("post", post.id())).endsWith("_201102");
        assertThat(posts.findById(post.id())).contains(post);
        assertThat(posts.scan().findFirst()).contains(post);
    }

    @Test
    void findAllById_keepsTheOrderAndDropsRepeats() {
        List<Item> saved = items.saveAll(
                Stream.of("o1", "o2", "o3").map(id -> new Item(id, id)).toList());
        items.findById("o2");

        assertThat(items.findAllById(List.of("o3", "o1", "none", "o3", "o2")))
                .containsExactly(saved.get(2), saved.get(0), saved.get(1));
        assertThat(items.findAllById(List.of())).isEmpty();
        assertThat(items.saveAll(List.of())).isEmpty();
    }

    @Test
    void fullScans_notAllowed_areRefused() {
        Stream.<Runnable>of(posts::findAll, posts::count, posts::deleteAll)
                .forEach(call -> assertThatThrownBy(call::run)
                        .isInstanceOf(InvalidDataAccessApiUsageException.class)
                        .hasMessageContainingAll("'post'", "allowFullScan"));
    }

    @Test
    void fullScans_allowed_visitEveryRowOfManyPagesOnce() {
        items.deleteAll();
        List<Item> saved = items.insertAll(
                IntStream.range(0, 7000).mapToObj(i -> new Item("é" + i, "")).toList());

        assertThat(items.count()).isEqualTo(7000);
        assertThat(items.findAll().stream()
                        .sorted(Comparator.comparing(
                                item -> Integer.valueOf(item.id().substring(1))))
                        .toList())
                .isEqualTo(saved);
        assertThat(items.findAllById(saved.stream().map(Item::id).toList())).isEqualTo(saved);

        items.deleteAll();
        assertThat(items.count()).isZero();
        assertThat(items.existsById("é1")).isFalse();
    }

    @Test
    void nullArguments_areRefused() {
        posts.findById(1L);

        Stream.<Runnable>of(
                        () -> posts.findById(null),
                        () -> posts.save(null),
                        () -> posts.deleteById(null),
                        () -> posts.findAllById(Arrays.asList(1L, null)),
                        () -> posts.saveAll(null))
                .forEach(call -> assertThatThrownBy(call::run)
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining("null"));
    }
}
