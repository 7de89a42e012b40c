package io.tieredstore.listener;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.tieredstore.annotation.OnChange;
import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.devservices.SqlServer;
import io.tieredstore.listener.Change.Kind;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.TestDatabase;
import io.tieredstore.testing.Threads;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.annotation.Id;
import org.springframework.util.Assert;

class ListenerTest {

    @Sharded(name = "post", shards = 2, period = ShardPeriod.MONTH)
    record Post(@Id Long id, String text) {}

    interface Posts extends TieredRepository<Post, Long> {}

    /** Runs the test's action on each change, and keeps those that it did not throw on. */
    static class Recording {
        final List<Change<Post>> seen = Collections.synchronizedList(new ArrayList<>());
        volatile Consumer<Change<Post>> action = change -> {};

        void record(Change<Post> change) {
            action.accept(change);
            seen.add(change);
        }

        List<String> lines() {
            return List.copyOf(seen).stream()
                    .map(c -> c.kind() + " "
                            + (c.before() == null ? "" : c.before().text()) + ">"
                            + (c.after() == null ? "" : c.after().text()))
                    .toList();
        }
    }

    static class Single extends Recording {
        @OnChange(attempts = 3)
        void on(Change<Post> change) {
            record(change);
        }
    }

    static class Batched extends Recording {
        final AtomicInteger largest = new AtomicInteger();

        @OnChange(name = "batched", attempts = 2)
        void on(List<Change<Post>> changes) {
            largest.accumulateAndGet(changes.size(), Math::max);
            changes.forEach(action);
            seen.addAll(changes);
        }
    }

    private static void awaitUninterrupted(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    @Test
    void changes_fromAnyTableServerOrWriter_arriveOnOneInstanceInOrder() {
        TestDatabase first = Servers.database();
        TestDatabase second = Servers.databaseOnMariaDb();
        Instance.Builder application = Instance.of(Posts.class)
                .database("a", first)
                .database("b", second)
                .withBeans(Single.class);
        try (Instance one = application.start()) {
            Posts posts = one.get(Posts.class);
            List<Post> saved = posts.saveAll(IntStream.range(0, 20)
                    .mapToObj(i ->
                            new Post(posts.newIdAt(Instant.parse("2025-0" + (1 + i % 2) + "-01T00:00:00Z")), "a"))
                    .toList());
            Single listener = one.get(Single.class);
            eventually().until(() -> listener.seen.size() == 20);
            try (Instance two = application.start()) {
                Stream.of(first, second)
                        .forEach(database -> database.tables("post")
                                .forEach(table -> database.sql().update("UPDATE " + table + " SET text = 'b'")));
                two.get(Posts.class).deleteAll(saved);

                eventually().until(() -> listener.seen.size() == 60);
                for (Post post : saved) {
                    Post edited = new Post(post.id(), "b");
                    assertThat(listener.seen.stream()
                                    .filter(c -> Objects.requireNonNullElse(c.after(), c.before())
                                            .id()
                                            .equals(post.id()))
                                    .map(c -> Arrays.asList(c.kind(), c.before(), c.after())))
                            .containsExactly(
                                    Arrays.asList(Kind.INSERT, null, post),
                                    Arrays.asList(Kind.UPDATE, post, edited),
                                    Arrays.asList(Kind.DELETE, edited, null));
                }
                assertThat(listener.seen)
                        .allSatisfy(change ->
                                assertThat(change.time()).isCloseTo(Instant.now(), within(1, ChronoUnit.MINUTES)));
                assertThat(two.get(Single.class).seen).isEmpty();

                one.close();
                two.get(Posts.class).save(new Post(null, "taken over"));
                eventually().until(() -> two.get(Single.class).lines().contains("INSERT >taken over"));
            }
        }
    }

    @Test
    void stuckOrFailingListener_delaysNobody_andItsChangesAreParkedInOrder() {
        TestDatabase database = Servers.database();
        try (Instance instance = Instance.on(database, Posts.class)
                .withBeans(Single.class, Batched.class)
                .with("logging.level.io.tieredstore.listener", "OFF")
                .startProven()) {
            Posts posts = instance.get(Posts.class);
            Listeners listeners = instance.get(Listeners.class);
            Single stuck = instance.get(Single.class);
            Batched failing = instance.get(Batched.class);
            var release = new CountDownLatch(1);
            var tries = new AtomicInteger();
            stuck.action = change -> {
                awaitUninterrupted(release);
                Assert.state(tries.incrementAndGet() > 2, "Not yet");
            };
            failing.action = change -> Assert.state(
                    change.after() == null || !change.after().text().equals("poison"), "Cannot stand it");

            long id = posts.saveAll(Stream.concat(
                                    Stream.of("poison"),
                                    Stream.generate(() -> "fine").limit(9000))
                            .map(text -> new Post(null, text))
                            .toList())
                    .get(0)
                    .id();
            eventually()
                    .until(() -> failing.seen.size() == 9000
                            && listeners.status("batched").parked() == 1);
            posts.findById(id);
            database.sql()
                    .update("UPDATE " + database.tableHolding("post", id) + " SET text = 'cured' WHERE id = ?", id);

            eventually()
                    .atMost(Duration.ofSeconds(5))
                    .until(() -> posts.findById(id).orElseThrow().text().equals("cured"));
            eventually().until(() -> listeners.status("batched").parked() == 2);
            assertThat(failing.largest.get()).isEqualTo(500);
            assertThat(listeners.parked("batched", 10))
                    .allMatch(parked -> parked.key().equals(id))
                    .extracting(ParkedChange::error)
                    .satisfiesExactly(
                            error -> assertThat(error).contains("Cannot stand it"),
                            error -> assertThat(error).contains("earlier change"));

            failing.action = change -> Assert.state(false, "Still not");
            listeners.replay("batched");
            eventually()
                    .until(() -> listeners.parked("batched", 1).get(0).error().contains("Still not"));
            failing.action = change -> {};
            listeners.replay("batched");
            eventually().until(() -> listeners.status("batched").parked() == 0);
            assertThat(failing.lines().subList(9000, failing.seen.size()))
                    .containsExactly("INSERT >poison", "UPDATE poison>cured");

            assertThat(stuck.seen).isEmpty();
            eventually().until(() -> listeners.status("Single.on").lag().toSeconds() >= 3);
            eventually().until(() -> listeners.status("batched").lag().isZero());
            assertThat(listeners.status("Single.on").lastError()).isNull();
            release.countDown();
            eventually().until(() -> stuck.seen.size() == 9002);
            eventually().until(() -> listeners.status("Single.on").lag().isZero());
            assertThat(listeners.status("Single.on").lastError()).contains("Not yet");
            assertThat(listeners.status("Single.on").lastErrorAt()).isInThePast();
            assertThat(listeners.status("Single.on").parked()).isZero();
            assertThatThrownBy(() -> listeners.replay("nobody"))
                    .isInstanceOf(InvalidDataAccessApiUsageException.class)
                    .hasMessageContaining("[Single.on, batched]");
        }
    }

    @Sharded(name = "post", shards = 2, period = ShardPeriod.MONTH)
    @SuppressWarnings("ArrayRecordComponent")
    record RichPost(
            @Id Long id,
            String text,
            UUID uuid,
            byte[] bytes,
            BigDecimal price,
            boolean flag,
            float ratio,
            Instant at,
            LocalDate day,
            LocalTime time,
            List<String> tags) {}

    interface RichPosts extends TieredRepository<RichPost, Long> {}

    static class Rich {
        final List<Change<RichPost>> seen = new CopyOnWriteArrayList<>();
        final AtomicBoolean failing = new AtomicBoolean(true);

        @OnChange(name = "Single.on", attempts = 1)
        void on(Change<RichPost> change) {
            Assert.state(
                    !failing.get() || change.after().uuid() == null,
                    "Parks it, so that its values pass through that format too");
            seen.add(change);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void restart_withNewFields_missesNothing(boolean mariaDb) {
        TestDatabase database = mariaDb ? Servers.databaseOnMariaDb() : Servers.database();
        long id;
        try (Instance old =
                Instance.on(database, Posts.class).withBeans(Single.class).start()) {
            Posts posts = old.get(Posts.class);
            id = posts.save(new Post(posts.newIdAt(Instant.parse("2020-01-01T00:00:00Z")), "seen"))
                    .id();
            eventually().until(() -> old.get(Single.class).seen.size() == 1);
        }
        database.sql().update("UPDATE " + database.tableHolding("post", id) + " SET text = 'while down'");

        try (Instance next = Instance.on(database, RichPosts.class)
                .withBeans(Rich.class)
                .with("logging.level.io.tieredstore.listener", "OFF")
                .start()) {
            RichPost rich = next.get(RichPosts.class)
                    .save(new RichPost(
                            id,
                            "新 \uD83D\uDE00",
                            new UUID(1, 0),
                            new byte[] {0, -1, 0},
                            new BigDecimal("-19.95"),
                            true,
                            0.1f,
                            Instant.parse("1066-10-14T09:00:00.000001Z"),
                            LocalDate.of(1500, 2, 3),
                            LocalTime.MAX,
                            List.of("a")));
            Rich listener = next.get(Rich.class);
            eventually()
                    .until(() -> next.get(Listeners.class).status("Single.on").parked() == 1);
            listener.failing.set(false);
            next.get(Listeners.class).replay("Single.on");

            eventually().until(() -> listener.seen.size() == 2);
            assertThat(listener.seen.get(0).after().text()).isEqualTo("while down");
            assertThat(listener.seen.get(1).after()).usingRecursiveComparison().isEqualTo(rich);
        }
    }

    @Test
    void purgedBinlogOrTruncate_isReportedAsAGap() {
        try (SqlServer server = Servers.newSql()) {
            TestDatabase database = Servers.databaseOn(server);
            Instance.Builder application = Instance.on(database, Posts.class).withBeans(Single.class);
            application.start().close();
            eventually().until(() -> {
                database.sql().execute("FLUSH BINARY LOGS");
                List<Map<String, Object>> logs = database.sql().queryForList("SHOW BINARY LOGS");
                database.sql()
                        .execute("PURGE BINARY LOGS TO '"
                                + logs.get(logs.size() - 1).get("Log_name") + "'");
                return database.sql().queryForList("SHOW BINARY LOGS").size() == 1;
            });

            try (Instance instance = application.start()) {
                Single listener = instance.get(Single.class);
                eventually().until(() -> listener.seen.size() == 1);
                long id =
                        instance.get(Posts.class).save(new Post(null, "later")).id();
                database.sql().execute("TRUNCATE " + database.tableHolding("post", id));

                eventually()
                        .untilAsserted(
                                () -> assertThat(listener.lines()).containsExactly("GAP >", "INSERT >later", "GAP >"));
            }
        }
    }

    /** Keeps a copy, and stalls once it has had {@link #ALLOWED} existing rows. */
    static class Copier {
        static final Map<Long, Integer> COPY = new ConcurrentHashMap<>();
        static final AtomicInteger BACKFILLED = new AtomicInteger();
        static final AtomicInteger ALLOWED = new AtomicInteger();
        static final AtomicInteger WENT_BACK = new AtomicInteger();

        @OnChange(name = "copier", backfill = true, attempts = Integer.MAX_VALUE)
        void on(List<Change<Post>> changes) {
            Assert.state(changes.get(0).kind() != Kind.BACKFILL || BACKFILLED.get() < ALLOWED.get(), "Stalls");
            for (Change<Post> change : changes) {
                if (change.after() == null) {
                    COPY.remove(change.before().id());
                } else {
                    int version = Integer.parseInt(change.after().text());
                    Integer earlier = COPY.put(change.after().id(), version);
                    WENT_BACK.addAndGet(change.kind() == Kind.BACKFILL && earlier != null && earlier > version ? 1 : 0);
                    BACKFILLED.addAndGet(change.kind() == Kind.BACKFILL ? 1 : 0);
                }
            }
        }
    }

    @Test
    void backfill_racedAndInterrupted_endsEqualToMySql() {
        TestDatabase database = Servers.database();
        try (Instance writer = Instance.on(database, Posts.class).start();
                TcpProxy proxy = TcpProxy.to(database.port())) {
            Posts posts = writer.get(Posts.class);
            List<Post> saved = posts.saveAll(Collections.nCopies(8000, new Post(null, "0")));
            Instance.Builder application = Instance.on(database.via(proxy.port()), Posts.class)
                    .withBeans(Copier.class)
                    .with("logging.level.io.tieredstore.listener", "OFF");
            Copier.ALLOWED.set(2000);

            // The first page is read, and its rows change before the reply arrives.
            try (TcpProxy.Trap page = proxy.holdReplyTo("SELECT", "`post_0000_", "LIMIT");
                    Instance first = application.start()) {
                page.awaitCaught();
                posts.saveAll(saved.subList(0, 20).stream()
                        .map(post -> new Post(post.id(), "1"))
                        .toList());
                posts.deleteAll(saved.subList(20, 40));
                eventually().until(() -> Copier.COPY.size() == 20);
                page.release();
                eventually().until(() -> Copier.BACKFILLED.get() >= 2000);
                assertThat(first.get(Listeners.class).status("copier").backfilling())
                        .isTrue();
            }
            Copier.ALLOWED.set(Integer.MAX_VALUE);
            try (Instance second = application.start()) {
                var random = new Random(5);
                for (int version = 2;
                        version < 3000
                                && second.get(Listeners.class).status("copier").backfilling();
                        version++) {
                    posts.save(new Post(saved.get(40 + random.nextInt(7000)).id(), Integer.toString(version)));
                }

                eventually()
                        .untilAsserted(() -> assertThat(Copier.COPY)
                                .isEqualTo(posts.scan()
                                        .collect(Collectors.toMap(Post::id, post -> Integer.parseInt(post.text())))));
                eventually()
                        .until(() ->
                                !second.get(Listeners.class).status("copier").backfilling());
                assertThat(second.get(Listeners.class).status("copier"))
                        .matches(status -> status.tablesDone() == status.tables() && status.tables() >= 2);
                assertThat(Copier.WENT_BACK).hasValue(0);
                assertThat(Copier.BACKFILLED.get())
                        .as("resumed, with at most a page again")
                        .isLessThan(10_000);
            }
        }
    }

    @Test
    void shutdown_withAFullQueue_leavesNoThread() {
        Predicate<Thread> waitsForRoom = thread -> Arrays.stream(thread.getStackTrace())
                        .anyMatch(frame -> frame.getMethodName().equals("doEnqueue"))
                && thread.getState() == Thread.State.WAITING;
        List<Thread> blocked;
        try (Instance instance = Instance.on(Servers.database(), Posts.class)
                .withBeans(Single.class)
                .startProven()) {
            instance.get(Single.class).action = change -> awaitUninterrupted(new CountDownLatch(1));
            instance.get(Posts.class).saveAll(Collections.nCopies(20_000, new Post(null, "many")));
            blocked = eventually()
                    .during(Duration.ofSeconds(1))
                    .until(
                            () -> Thread.getAllStackTraces().keySet().stream()
                                    .filter(waitsForRoom)
                                    .toList(),
                            found -> !found.isEmpty());
        }

        eventually().until(() -> blocked.stream().noneMatch(Thread::isAlive));
    }

    @Test
    void shutdown_duringACallThatOutlastsTheLease_keepsOthersOutUntilItEnds() {
        Instance.Builder application = Instance.on(Servers.database(), Posts.class)
                .withBeans(Single.class)
                .with("logging.level.io.tieredstore.listener", "OFF");
        var entered = new CompletableFuture<Boolean>();
        var release = new CompletableFuture<Boolean>();
        try (Instance first = application.start()) {
            first.get(Single.class).action = change -> {
                entered.complete(true);
                release.join();
            };
            first.get(Posts.class).save(new Post(null, "slow"));
            entered.join();
            try (Instance second = application.start()) {
                Single successor = second.get(Single.class);
                successor.action = change -> Assert.state(!change.after().text().equals("hopeless"), "Never");
                Listeners listeners = second.get(Listeners.class);
                CompletableFuture<Boolean> closed = Threads.start(() -> {
                    first.close();
                    return true;
                });
                long id =
                        second.get(Posts.class).save(new Post(null, "hopeless")).id();

                eventually()
                        .during(Duration.ofMillis(5500))
                        .until(() -> successor.seen.isEmpty()
                                && listeners.status("Single.on").parked() == 0);
                release.complete(true);
                closed.join();

                eventually().until(() -> listeners.status("Single.on").parked() == 1);
                assertThat(listeners.discard("Single.on", id)).isEqualTo(1);
                second.get(Posts.class).save(new Post(id, "mended"));
                eventually().until(() -> successor.lines().contains("UPDATE hopeless>mended"));
            }
        } finally {
            release.complete(true);
        }
    }

    static class Untyped {
        @OnChange
        void on(Post post) {}
    }

    @Test
    void mistakes_stopStartUp() {
        TestDatabase database = Servers.database();
        Supplier<Instance.Builder> application =
                () -> Instance.on(database, Posts.class).with("logging.level.root", "OFF");

        assertThatThrownBy(application.get().withBeans(Untyped.class)::start)
                .hasMessageContainingAll("Untyped.on", "Change<E>");
        assertThatThrownBy(application.get().withBeans(Single.class).with("tiered.databus.enabled", false)::start)
                .hasMessageContainingAll("Single.on", "tiered.databus.enabled");
        assertThatThrownBy(application
                        .get()
                        .with("tiered.databus.flows.x.entity", "pots")
                        .with("tiered.databus.flows.x.to", "redis-json")::start)
                .hasMessageContainingAll("flows.x.entity", "[post]");
        assertThatThrownBy(application.get().with("tiered.databus.flows.x.entity", "post")::start)
                .hasMessageContainingAll("flows.x", "redis-hash");
    }
}
