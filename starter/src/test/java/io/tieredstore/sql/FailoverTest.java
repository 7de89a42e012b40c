package io.tieredstore.sql;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.annotation.OnChange;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.CatalogIdLedger;
import io.tieredstore.catalog.DdlMode;
import io.tieredstore.id.IdLayout;
import io.tieredstore.id.Ids;
import io.tieredstore.listener.Change;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.support.Closer;
import io.tieredstore.support.Waits;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.TestDatabase;
import io.tieredstore.testing.Threads;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.dao.TransientDataAccessException;
import org.springframework.data.annotation.Id;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.support.TransactionTemplate;

/** A real replica is promoted under running instances. */
class FailoverTest {

    @Sharded
    record Note(@Id Long id, String text) {}

    interface Notes extends TieredRepository<Note, Long> {}

    static class Texts {
        final List<String> seen = new CopyOnWriteArrayList<>();

        @OnChange(name = "texts")
        void on(Change<Note> change) {
            seen.add(change.kind() == Change.Kind.GAP ? "GAP" : change.after().text());
        }
    }

    @AutoClose
    private static ServerPair servers;

    @AutoClose
    private final Closer closer = new Closer();

    private final TestDatabase onFirst = servers.reset();
    private final TestDatabase onSecond = new TestDatabase(servers.second, onFirst.name(), servers.second.port());

    @BeforeAll
    static void start() {
        servers = new ServerPair();
    }

    @Test
    void switchover_toAConfiguredReplicaAndBack_losesNothing() {
        Instance instance = closer.add(Instance.of(Notes.class)
                .database("main", onFirst)
                .with("tiered.databases.main.replicas", onSecond.url())
                .withBeans(Texts.class)
                .startProven());
        Notes notes = instance.get(Notes.class);
        List<String> seen = instance.get(Texts.class).seen;
        long id = cached(instance, notes.save(new Note(null, "before")));
        eventually().until(() -> seen.contains("before"));
        var stop = new AtomicBoolean();
        CompletableFuture<List<String>> writer = Threads.start(() -> writeUntil(stop, notes));
        eventually().until(() -> seen.size() > 20);

        ServerPair.switchOver(servers.first, servers.second);
        onSecond.sql().update("UPDATE note_0000 SET text = 'on second' WHERE id = ?", id);
        awaitText(instance, id, "on second");
        eventually().until(() -> seen.indexOf("on second") > 0 && seen.size() > seen.indexOf("on second") + 20);
        stop.set(true);

        List<String> acknowledged = writer.join();
        assertThat(texts(onSecond)).containsAll(acknowledged);
        eventually().untilAsserted(() -> assertThat(seen).containsAll(acknowledged));
        // spring.datasource still leads to the first.
        assertThatThrownBy(() -> saveInTransaction(instance, "refused"))
                .isInstanceOf(TransientDataAccessException.class)
                .hasMessageContainingAll("not the primary", "spring.datasource.url");

        ServerPair.switchOver(servers.second, servers.first);
        retrying(() -> saveInTransaction(instance, "back"));

        eventually().until(() -> seen.contains("back"));
        assertThat(seen).doesNotContain("GAP", "refused");
        assertThat(seen.stream().distinct().filter(acknowledged::contains)).containsExactlyElementsOf(acknowledged);
        assertThat(instance.measure("tiered.databus.gaps")).isZero();
    }

    @Test
    void detachedReplica_thatStoodWritableBesideThePrimary_isNotTakenWhenThePrimaryHangs() {
        TcpProxy address = closer.add(TcpProxy.to(onFirst.port()));
        TcpProxy watched = closer.add(TcpProxy.to(onSecond.port()));
        Instance instance = closer.add(Instance.of(Notes.class)
                .database("main", onFirst.via(address.port()))
                .with(
                        "tiered.databases.main.replicas",
                        onSecond.via(watched.port()).url())
                .withoutDatabus()
                .start());
        Notes notes = instance.get(Notes.class);
        ServerPair.awaitCaughtUp(servers.second, servers.first);
        ServerPair.promote(servers.second);
        notes.save(new Note(1L, "only on the primary"));
        TcpProxy.Count looks = watched.count("SHOW REPLICA STATUS");
        eventually().until(() -> looks.get() > 12);

        address.refuse();

        eventually()
                .untilAsserted(() -> assertThatThrownBy(() -> notes.save(new Note(2L, "refused")))
                        .hasMessageContaining("writable and detached"));
        int before = looks.get();
        eventually().until(() -> looks.get() > before + 3);
        address.restore();
        retrying(() -> notes.save(new Note(3L, "back")));
        assertThat(texts(onFirst)).contains("only on the primary", "back");
    }

    @Test
    void fullServerOrALockOnTheMark_losesNoChangeAndFailsNoCall() {
        Instance instance = closer.add(
                Instance.on(onFirst, Notes.class).withBeans(Texts.class).startProven());
        Notes notes = instance.get(Notes.class);
        List<String> seen = instance.get(Texts.class).seen;
        notes.save(new Note(null, "before"));
        eventually().until(() -> seen.contains("before"));
        onFirst.inOneSession(sql -> {
            try {
                sql.execute("LOCK TABLES tiered_database WRITE");
                sql.execute("SET GLOBAL max_connections = 1");
                sql.queryForList(
                                "SELECT id FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%'",
                                Long.class)
                        .forEach(id -> sql.execute("KILL " + id));
                eventually()
                        .during(Duration.ofSeconds(9))
                        .pollInterval(Duration.ofMillis(100))
                        .until(() -> notes.save(new Note(null, "meanwhile")) != null
                                && instance.measure("tiered.database.up") == 1);
            } finally {
                sql.execute("UNLOCK TABLES");
                sql.execute("SET GLOBAL max_connections = DEFAULT");
            }
        });

        eventually().until(() -> seen.size() >= texts(onFirst).size());
        assertThat(seen).doesNotContain("GAP");
        assertThat(instance.measure("tiered.databus.gaps")).isZero();
    }

    private static List<String> writeUntil(AtomicBoolean stop, Notes notes) {
        var acknowledged = new ArrayList<String>();
        for (int i = 0; i < 10_000 && !stop.get(); i++) {
            try {
                acknowledged.add(notes.save(new Note(null, "load " + i)).text());
            } catch (TransientDataAccessException duringTheSwitch) {
                // Any other kind fails the test.
            }
            Waits.pause(Duration.ofMillis(5));
        }
        return acknowledged;
    }

    @Test
    void crash_promotingALaggingHostOfTheUrl_forgetsWhatWasLost() {
        String both =
                onFirst.url().replace("/" + onFirst.name(), ",127.0.0.1:" + onSecond.port() + "/" + onFirst.name());
        Instance.Builder application = Instance.on(onFirst, Notes.class)
                .with("spring.datasource.url", both + "&failOverReadOnly=false")
                .withBeans(Texts.class);
        Instance instance = closer.add(application.startProven());
        Notes notes = instance.get(Notes.class);
        List<String> seen = instance.get(Texts.class).seen;
        long id = notes.save(new Note(null, "kept")).id();
        eventually().until(() -> seen.contains("kept"));
        servers.startLagging();
        cached(instance, notes.save(new Note(id, "lost")));
        eventually().until(() -> seen.contains("lost"));

        servers.first.kill();
        try {
            ServerPair.admin(servers.second).execute("SET GLOBAL read_only = OFF");
            eventually()
                    .untilAsserted(() -> assertThatThrownBy(() -> notes.save(new Note(null, "too early")))
                            .isInstanceOf(TransientDataAccessException.class)
                            .hasMessageContaining("still set up as a replica"));
            ServerPair.promote(servers.second);
            onSecond.sql().update("INSERT INTO note_0000 VALUES (1, 'at once')");
            retrying(() -> notes.existsById(1L));
            // The application's pool may still lend a dead connection.
            eventually()
                    .ignoreExceptionsInstanceOf(TransactionException.class)
                    .until(() -> saveInTransaction(instance, "after") != null);

            awaitText(instance, id, "kept");
            eventually().until(() -> seen.contains("after"));
            assertThat(seen).containsSubsequence("lost", "GAP", "at once", "after");
            assertThat(instance.measure("tiered.databus.gaps")).isEqualTo(1);
        } finally {
            servers.first.restart();
        }

        // The old primary is back, writable, and first in the URL.
        Instance later = closer.add(application.startProven());
        later.get(Notes.class).save(new Note(null, "later"));
        assertThatThrownBy(() -> saveInTransaction(later, "refused")).hasMessageContaining("not the primary");

        assertThat(later.get(Notes.class).findById(id).orElseThrow().text()).isEqualTo("kept");
        assertThat(texts(onSecond)).containsExactlyInAnyOrder("kept", "at once", "after", "later");
        assertThat(texts(onFirst)).containsExactly("lost");
    }

    @Test
    void addressMoves_whileTheOldPrimaryKeepsItsConnections_transactionsFollowToo() {
        TcpProxy address = closer.add(TcpProxy.to(onFirst.port()));
        Instance instance =
                closer.add(Instance.on(onFirst.via(address.port()), Notes.class).startProven());
        Notes notes = instance.get(Notes.class);
        long id = cached(instance, saveInTransaction(instance, "before"));

        ServerPair.switchOver(servers.first, servers.second);
        ServerPair.admin(servers.first).execute("STOP REPLICA");
        onSecond.sql().update("INSERT INTO note_0000 VALUES (1, 'only on the new one')");
        eventually().until(() -> instance.measure("tiered.database.up") == 0);
        assertThatThrownBy(() -> notes.findById(1L))
                .isInstanceOf(TransientDataAccessException.class)
                .hasMessageContaining("is read-only");
        address.redirectTo(onSecond.port());

        retrying(() -> saveInTransaction(instance, "after"));
        onSecond.sql().update("UPDATE note_0000 SET text = 'changed' WHERE id = ?", id);
        awaitText(instance, id, "changed");
        assertThat(notes.existsById(1L)).isTrue();
        assertThat(texts(onSecond)).contains("after");
    }

    /** No reader of the binlog saw the lost write, so nothing but the promotion itself tells of it. */
    @Test
    void lostWrite_thatOnlyACacheSaw_isForgotten() {
        TcpProxy address = closer.add(TcpProxy.to(onFirst.port()));
        Instance instance =
                closer.add(Instance.on(onFirst.via(address.port()), Notes.class).startProven());
        instance.get(Notes.class).existsById(2L);
        address.freezeConnectionsWith("binlog_checksum=");
        servers.startLagging();
        cached(instance, instance.get(Notes.class).save(new Note(1L, "lost")));

        ServerPair.promote(servers.second);
        address.switchTo(onSecond.port());

        eventually()
                .atMost(Duration.ofSeconds(10))
                .ignoreExceptionsInstanceOf(TransientDataAccessException.class)
                .until(() -> !instance.get(Notes.class).existsById(1L) && instance.isProven());
        assertThat(instance.measure("tiered.databus.gaps")).isZero();
    }

    @Test
    void ids_whoseLeasesAndAllotmentsWereLost_doNotRepeat() {
        TcpProxy address = closer.add(TcpProxy.to(onFirst.port()));
        var databases = closer.add(new Databases(List.of(
                new DatabaseSettings("default", onFirst.via(address.port()).url(), "root", "", 2))));
        var catalog = new Catalog(databases, IdLayout.DEFAULT, DdlMode.AUTO);
        var now = new AtomicReference<>(Instant.now());
        Instant past = Instant.parse("2020-02-02T00:00:00Z");
        servers.startLagging();
        var before = closer.add(new Ids(IdLayout.DEFAULT, new CatalogIdLedger(catalog), now::get));
        var issued = new ArrayList<>(List.of(before.newId(0), before.newIdAt(past, 0), before.newIdAt(past, 0)));

        ServerPair.promote(servers.second);
        address.switchTo(onSecond.port());
        retrying(() -> catalog.settings().get("any").isEmpty()
                && databases.all().get(0).primary().term() == 1);
        var after = closer.add(new Ids(IdLayout.DEFAULT, new CatalogIdLedger(catalog), now::get));

        assertThat(after.decode(after.newId(0)).worker())
                .isEqualTo(before.decode(issued.get(0)).worker());
        for (int minutes = 0; minutes < 10; minutes++) {
            for (Ids ids : List.of(before, after)) {
                issued.addAll(List.of(ids.newId(0), ids.newId(0), ids.newIdAt(past, 0)));
            }
            now.updateAndGet(time -> time.plusSeconds(60));
        }
        assertThat(issued).doesNotHaveDuplicates();
    }

    private static Note saveInTransaction(Instance instance, String text) {
        return instance.get(TransactionTemplate.class)
                .execute(transaction -> instance.get(Notes.class).save(new Note(null, text)));
    }

    private static long cached(Instance instance, Note note) {
        awaitText(instance, note.id(), note.text());
        return note.id();
    }

    /** Until the proven local cache gives this text. */
    private static void awaitText(Instance instance, long id, String text) {
        var read = new AtomicReference<Optional<Note>>();
        retrying(() -> instance.isProven()
                && instance.tiersDuring(
                                "note", () -> read.set(instance.get(Notes.class).findById(id)))
                        .equals(List.of("local"))
                && read.get().equals(Optional.of(new Note(id, text))));
    }

    private static void retrying(Supplier<Object> call) {
        eventually()
                .ignoreExceptionsInstanceOf(TransientDataAccessException.class)
                .until(() -> !call.get().equals(false));
    }

    private static List<String> texts(TestDatabase database) {
        return database.sql().queryForList("SELECT text FROM note_0000", String.class);
    }
}
