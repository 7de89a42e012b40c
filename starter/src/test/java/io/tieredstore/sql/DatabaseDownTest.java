package io.tieredstore.sql;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.micrometer.core.instrument.MeterRegistry;
import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.support.Closer;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.TestDatabase;
import io.tieredstore.testing.Threads;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.dao.TransientDataAccessException;
import org.springframework.data.annotation.Id;

/** One of three databases fails. "a" has the catalog, "b" the posts, and "c" their index and the far notes. */
class DatabaseDownTest {

    @Sharded
    record Near(@Id Long id, String text) {}

    @Sharded
    record Far(@Id Long id, String text) {}

    @Sharded
    @IndexContent(owner = "owner")
    record Post(@Id Long id, long owner, String text) {}

    interface Nears extends TieredRepository<Near, Long> {}

    interface Fars extends TieredRepository<Far, Long> {}

    interface Posts extends TieredRepository<Post, Long> {
        long countByOwner(long owner);
    }

    private static final Duration BOUND = Duration.ofMillis(1500);

    @AutoClose
    private static final Closer CLOSER = new Closer();

    private static final TestDatabase A = Servers.database();
    private static final TestDatabase B = Servers.databaseOnSecondServer();
    private static final TestDatabase C = Servers.databaseOnMariaDb();
    private static final TcpProxy TO_A = CLOSER.add(TcpProxy.to(A.port()));
    private static final TcpProxy TO_C = CLOSER.add(TcpProxy.to(C.port()));
    private static Instance instance;

    private final Nears nears = instance.get(Nears.class);
    private final Fars fars = instance.get(Fars.class);
    private final Posts posts = instance.get(Posts.class);

    @BeforeAll
    static void start() {
        instance = CLOSER.add(Instance.of(Nears.class, Fars.class, Posts.class)
                .database("a", A.via(TO_A.port()))
                .database("b", B)
                .database("c", C.via(TO_C.port()))
                .with("tiered.entities.near.databases", "b")
                .with("tiered.entities.far.databases", "c")
                .with("tiered.entities.post.databases", "b")
                .with("tiered.entities.post.index-databases", "c")
                .with("tiered.max-staleness", BOUND)
                .startProven());
    }

    @AfterEach
    void recover() {
        TO_A.restore();
        TO_C.restore();
        eventually().until(() -> instance.measure("tiered.database.up") == 3 && instance.isProven());
    }

    @Test
    void frozen_failsItsOwnCallsSoon_andNoOthers() {
        fars.save(new Far(null, "a"));
        TO_C.freeze();
        long start = System.nanoTime();
        // More than the pools have connections, and the shared executor threads.
        var stuck = IntStream.range(0, 200)
                .mapToObj(i -> Threads.start(() -> catchThrowableOfType(
                        TransientDataAccessException.class,
                        () -> (i % 2 == 0 ? fars.save(new Far(null, "b")) : fars.findById((long) i)).toString())))
                .toList();

        Near near = nears.save(new Near(null, "a"));
        assertThat(nears.findById(near.id())).contains(near);
        assertThat(stuck).noneMatch(CompletableFuture::isDone);
        assertThat(stuck)
                .map(CompletableFuture::join)
                .allSatisfy(failure -> assertThat(failure).hasMessageContaining("'c'"));
        assertThat(since(start)).isLessThan(Duration.ofSeconds(6));

        start = System.nanoTime();
        assertThatThrownBy(() -> fars.save(new Far(null, "c")))
                .isInstanceOf(TransientDataAccessException.class)
                .hasMessageContaining("no primary");
        assertThat(since(start)).isLessThan(Duration.ofMillis(500));
        assertThat(gauge("tiered.databus.lag", "database", "c")).isGreaterThan(2);
        eventually().until(() -> gauge("tiered.databus.lag", "database", "b") < 1);

        recover();
        Far far = fars.save(new Far(null, "d"));
        assertThat(fars.findById(far.id())).contains(far);
        eventually().until(() -> gauge("tiered.databus.lag", "database", "c") < 1);
    }

    @Test
    void indexDatabaseDown_contentStaysProven_andTheIndexIsMendedAfterwards() {
        TO_C.refuse();
        B.sql().update("INSERT INTO post_0000 VALUES (1, 7, 'a')");

        assertStaysProven("near", "post");

        recover();
        assertThat(posts.countByOwner(7)).isEqualTo(1);
    }

    @Test
    void catalogDown_theOthersGoOn_butForWhatNeedsAnEpoch() {
        long truncated = fars.save(new Far(null, "a")).id();
        eventually()
                .until(() -> instance.tiersDuring("far", () -> fars.findById(truncated))
                        .equals(List.of("local")));
        TO_A.refuse();
        eventually().during(Catalog.MAX_VIEW_AGE).until(() -> instance.measure("tiered.database.up") == 2);
        C.sql().execute("TRUNCATE far_0000");

        assertStaysProven("near", "post");
        long id = nears.save(new Near(null, "a")).id();
        posts.save(new Post(null, 8, "a"));
        assertThat(posts.countByOwner(8)).isEqualTo(1);
        eventually()
                .until(() ->
                        instance.tiersDuring("near", () -> nears.findById(id)).equals(List.of("local")));
        B.sql().update("DELETE FROM near_0000");
        eventually().until(() -> !nears.existsById(id));
        assertThat(isProven("far")).isFalse();
        assertThat(fars.existsById(truncated)).isFalse();

        recover();
        assertThat(fars.existsById(truncated)).isFalse();
    }

    /** A prepared XA transaction is in the binlog, and keeps its rows locked and invisible. */
    @Test
    void changedRowStaysLocked_holdsUpOnlyItsOwnEntity() {
        B.sql().update("INSERT INTO post_0000 VALUES (2, 9, 'old')");
        eventually().until(() -> posts.countByOwner(9) == 1);

        B.inOneSession(sql -> {
            Stream.of("XA START 'l'", "UPDATE post_0000 SET owner = 10 WHERE id = 2", "XA END 'l'", "XA PREPARE 'l'")
                    .forEach(sql::execute);
            try {
                eventually().until(() -> !isProven("post"));
                assertStaysProven("near");
                assertThat(isProven("post")).isFalse();
                assertThat(posts.findById(2L).orElseThrow().owner()).isEqualTo(9);
            } finally {
                sql.execute("XA COMMIT 'l'");
            }
        });

        recover();
        assertThat(posts.findById(2L).orElseThrow().owner()).isEqualTo(10);
        assertThat(List.of(posts.countByOwner(9), posts.countByOwner(10))).containsExactly(0L, 1L);
    }

    // For longer than one proof lasts.
    private static void assertStaysProven(String... entities) {
        eventually()
                .atMost(Duration.ofSeconds(15))
                .during(BOUND.plusMillis(500))
                .until(() -> Stream.of(entities).allMatch(DatabaseDownTest::isProven));
    }

    private static boolean isProven(String entity) {
        return gauge("tiered.cache.proven", "entity", entity) == 1;
    }

    private static double gauge(String name, String... tags) {
        return instance.get(MeterRegistry.class).get(name).tags(tags).gauge().value();
    }

    private static Duration since(long start) {
        return Duration.ofNanos(System.nanoTime() - start);
    }
}
