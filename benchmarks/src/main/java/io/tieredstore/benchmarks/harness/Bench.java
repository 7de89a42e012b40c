package io.tieredstore.benchmarks.harness;

import io.tieredstore.devservices.LocalServer;
import io.tieredstore.devservices.LocalServers;
import io.tieredstore.devservices.SqlServer;
import io.tieredstore.support.Closer;
import io.tieredstore.support.Hashes;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.springframework.util.Assert;
import org.springframework.util.function.SingletonSupplier;

/** What one row works with. All that it starts here ends with the row, so that nothing runs beside the next. */
public final class Bench implements AutoCloseable {
    public static final String HOST = "127.0.0.1";

    private final String row;
    private final Settings settings;
    private final Servers servers;
    private final Map<Class<?>, Object> fixtures;
    private final Closer closer = new Closer();
    private final Supplier<LocalServer> redis = SingletonSupplier.of(() -> newRedis());
    private int schemas;

    Bench(String row, Settings settings, Servers servers, Map<Class<?>, Object> fixtures) {
        this.row = row;
        this.settings = settings;
        this.servers = servers;
        this.fixtures = fixtures;
    }

    /** Fails the row unless the condition holds. */
    public static void check(boolean condition, String fault) {
        Assert.state(condition, fault);
    }

    public Settings settings() {
        return settings;
    }

    /** The same numbers for the same seed and purpose, whichever other rows run. */
    public SplittableRandom random(String purpose) {
        return new SplittableRandom(Hashes.of(settings.seed() + " " + purpose));
    }

    /** Closes the part when the row ends, last first. */
    public <C extends AutoCloseable> C own(C part) {
        return closer.add(part);
    }

    /** Data that is costly to load: the first row that asks makes it, and later ones share it. */
    public <T> T fixture(Class<T> type, Supplier<T> maker) {
        return type.cast(fixtures.computeIfAbsent(type, key -> maker.get()));
    }

    public Schema newSchema() {
        return newSchemaOn(servers.ourSql.get());
    }

    /** A database on a server like ours, for a rival that writes: our Databus would read its binlog during its rounds. */
    public Schema newRivalSchema() {
        return newSchemaOn(servers.rivalSql.get());
    }

    private Schema newSchemaOn(SqlServer server) {
        return Schema.create(server, row.replace('-', '_') + "_" + ++schemas);
    }

    /** This row's Redis, which its applications and rivals share. */
    public LocalServer redis() {
        return redis.get();
    }

    public LocalServer newRedis(String... arguments) {
        return own(LocalServers.redis(servers.redis, arguments));
    }

    public LocalServer newMemcached() {
        return own(LocalServers.memcached(servers.memcached, "--memory-limit=512"));
    }

    /** Starts an application with the repositories in this one's package, and with properties as {@code name=value}. */
    public Application start(Schema schema, Class<?> repository, String... properties) {
        Application application = own(new Application(schema, redis().port(), repository, properties));
        application.awaitDatabus();
        return application;
    }

    /** Starts a second instance in a JVM of its own. */
    public Peer startPeer(Schema schema, Class<?> repository, Class<? extends Peer.Role> role, String... jvmOptions)
            throws IOException {
        return own(new Peer(schema, redis().port(), repository, role, jvmOptions));
    }

    /** Runs interleaved rounds. The figure is our rate over that of the fastest rival. */
    public Result race(int threads, Contender ours, List<Contender> rivals) {
        return race(
                ours.on(threads),
                rivals.stream().map(rival -> rival.on(threads)).toList());
    }

    public Result race(Entrant ours, List<Entrant> rivals) {
        return new Race(row, settings, random("rounds")).run(ours, rivals);
    }

    /** A race of a few short rounds, for rows that have dozens. */
    public Result sprint(int threads, Contender ours, Contender rival) {
        return new Race(row, settings.brief(), random("rounds")).run(ours.on(threads), List.of(rival.on(threads)));
    }

    @Override
    public void close() {
        closer.close();
    }
}
