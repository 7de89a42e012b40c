package io.tieredstore.fleet;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.annotation.Sharded;
import io.tieredstore.devservices.LocalServer;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.TestDatabase;
import io.tieredstore.testing.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.springframework.data.annotation.Id;

/** Instances of one application, each of which reaches MySQL and Redis through proxies of its own. */
public final class Fleet implements AutoCloseable {

    /** An instance and its proxies. */
    public record Member(Instance instance, TcpProxy sql, TcpProxy redis) implements AutoCloseable {
        public <T> T get(Class<T> type) {
            return instance.get(type);
        }

        @Override
        public void close() {
            try (sql;
                    redis) {
                instance.close();
            }
        }
    }

    @Sharded
    record Marker(@Id Long id) {}

    interface Markers extends TieredRepository<Marker, Long> {}

    private final TestDatabase database;
    private final Instance.Builder application;
    private final List<Member> members = new CopyOnWriteArrayList<>();
    private int redisPort = Servers.redis().port();
    private long markers;

    /** An application with every {@link Tiering} and these repositories. No instance runs yet. */
    public Fleet(TestDatabase database, Class<?>... repositories) {
        this.database = database;
        var all = new ArrayList<Class<?>>(List.of(repositories));
        all.add(Markers.class);
        Stream.of(Tiering.values()).forEach(tiering -> all.add(tiering.repository));
        application = Instance.on(database, all.toArray(Class<?>[]::new));
        if (Servers.has("MEMCACHED")) {
            with("tiered.memcached.servers", "127.0.0.1:" + Servers.memcached().port());
        } else {
            with("tiered.entities.memcached-only.cache.tier", "none");
        }
    }

    public Fleet with(String property, Object value) {
        application.with(property, value);
        return this;
    }

    public Fleet withRedis(LocalServer redis) {
        redisPort = redis.port();
        return this;
    }

    /** Starts an instance and waits until its caches are proven. The first becomes the leader. */
    public Member join() {
        Member member = join(redis -> {});
        member.instance().awaitProven();
        return member;
    }

    /** Starts an instance after doing something to its way to Redis, and does not wait. */
    public Member join(Consumer<TcpProxy> prepareRedis) {
        TcpProxy sql = TcpProxy.to(database.port());
        TcpProxy redis = TcpProxy.to(redisPort);
        prepareRedis.accept(redis);
        with("spring.datasource.url", database.via(sql.port()).url()).with("spring.data.redis.port", redis.port());
        var member = new Member(application.start(), sql, redis);
        members.add(member);
        return member;
    }

    public void leave(Member member) {
        members.remove(member);
        member.close();
    }

    public Member leader() {
        eventually()
                .until(() ->
                        members.stream().filter(m -> m.instance().isLeader()).count() == 1);
        return members.stream().filter(m -> m.instance().isLeader()).findFirst().orElseThrow();
    }

    public Member follower() {
        Member leader = leader();
        return members.stream()
                .filter(member -> !member.equals(leader))
                .findFirst()
                .orElseThrow();
    }

    public TestDatabase database() {
        return database;
    }

    /** A key that has no row. Skips the test if its tier has no server. */
    public Key absentKey(Tiering tiering) {
        if (tiering == Tiering.MEMCACHED_ONLY) {
            Servers.required("MEMCACHED");
        }
        return new Key(tiering, database);
    }

    /** A key whose text is "old", and that no cache holds. */
    public Key coldKey(Tiering tiering) {
        Key key = absentKey(tiering);
        key.writeBySql("old");
        settle();
        return key;
    }

    /** A key whose text is "old" in every cache of every instance. */
    public Key cachedKey(Tiering tiering) {
        Key key = coldKey(tiering);
        assertCached(key, tiering, "old");
        return key;
    }

    /** Every instance reads this text at once, and soon does so without MySQL. */
    public void assertCached(Key key, Tiering tiering, String text) {
        for (Member member : members) {
            eventually().until(() -> {
                String trace = key.trace(member);
                assertThat(trace).startsWith(text + " from ");
                return trace.endsWith(tiering.nearestTier());
            });
        }
    }

    /** Waits until every instance has applied the invalidations of all changes so far, and is proven. */
    public void settle() {
        long id = ++markers;
        // Notices arrive in order, so the one that ends this cached absence comes after all earlier ones.
        for (Member member : members) {
            member.instance().awaitProven();
            assertThat(member.get(Markers.class).existsById(id)).isFalse();
        }
        database.sql().update("INSERT INTO marker_0000 VALUES (?)", id);
        for (Member member : members) {
            eventually().until(() -> member.get(Markers.class).existsById(id));
            member.instance().awaitProven();
        }
    }

    /** Stops the Databus at the next change of this entity, before it invalidates anything. */
    public TcpProxy.Trap holdDatabus(Tiering tiering) {
        return leader().sql().holdRequest(tiering.table(), "NOWAIT");
    }

    /** Counts the round trips of all instances to MySQL that have this text. */
    public IntSupplier countSql(String text) {
        List<TcpProxy.Count> counts =
                members.stream().map(member -> member.sql().count(text)).toList();
        return () -> counts.stream().mapToInt(TcpProxy.Count::get).sum();
    }

    @Override
    public void close() {
        Threads.together(members.size(), i -> {
            members.get(i).close();
            return true;
        });
    }
}
