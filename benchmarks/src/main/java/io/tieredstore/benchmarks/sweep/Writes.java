package io.tieredstore.benchmarks.sweep;

import static io.tieredstore.benchmarks.sweep.Ranking.expect;
import static java.util.Objects.requireNonNull;

import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.benchmarks.sweep.Entities.Account;
import io.tieredstore.benchmarks.sweep.Entities.Accounts;
import io.tieredstore.benchmarks.sweep.Entities.InMemcached;
import io.tieredstore.benchmarks.sweep.Entities.InMemcacheds;
import io.tieredstore.benchmarks.sweep.Entities.Legacies;
import io.tieredstore.benchmarks.sweep.Entities.Legacy;
import io.tieredstore.benchmarks.sweep.Entities.Mutable;
import io.tieredstore.benchmarks.sweep.Entities.Mutables;
import io.tieredstore.benchmarks.sweep.Entities.Named;
import io.tieredstore.benchmarks.sweep.Entities.Nameds;
import io.tieredstore.benchmarks.sweep.Entities.Note;
import io.tieredstore.benchmarks.sweep.Entities.Notes;
import io.tieredstore.benchmarks.sweep.Entities.Plain;
import io.tieredstore.benchmarks.sweep.Entities.Plains;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.function.ThrowingConsumer;

/** Writes against JDBC on one table, whose indexes are MySQL's own and whose binlog nobody reads. */
public final class Writes implements Row {

    private static final String INSERT_NOTE = "INSERT INTO note (owner_id, body, version) VALUES (?, ?, 0)";
    private static final String UPSERT = "INSERT INTO plain VALUES (?, ?) ON DUPLICATE KEY UPDATE body = VALUES(body)";
    private static final int OWNERS = 1000;

    private final AtomicLong turns = new AtomicLong();

    @Override
    public Result run(Bench bench) {
        var ground = new Ground(bench);
        var ranking = new Ranking(bench, ground.application::awaitDatabus);
        indexed(ground, ranking);
        unindexed(ground, ranking);
        return ranking.result();
    }

    private void indexed(Ground ground, Ranking ranking) {
        Notes notes = ground.application.get(Notes.class);
        List<Long> some = ground.ids.subList(0, 4096);
        // A caller takes a row out of its queue while it edits it, so no edit meets a conflict.
        var ours = new ConcurrentLinkedQueue<>(notes.saveAll(
                some.stream().map(id -> new Note(null, id % OWNERS, "", null)).toList()));
        ground.batch(INSERT_NOTE, some, id -> new Object[] {id % OWNERS, ""});
        var theirs = new ConcurrentLinkedQueue<>(ground.sql.query(
                "SELECT id, owner_id FROM note", (row, n) -> new Note(row.getLong(1), row.getLong(2), "", 0L)));
        Contender.Call update = random -> {
            Note note = ours.remove();
            ours.add(notes.save(new Note(note.id(), note.ownerId(), nextBody(ground), note.version())));
        };
        Contender.Call plainUpdate = random -> {
            Note note = theirs.remove();
            expect(
                    1,
                    ground.sql.update(
                            "UPDATE note SET owner_id = ?, body = ?, version = version + 1 WHERE id = ? AND version = ?",
                            note.ownerId(),
                            nextBody(ground),
                            note.id(),
                            note.version()));
            theirs.add(new Note(note.id(), note.ownerId(), "", requireNonNull(note.version()) + 1));
        };
        ranking.addCrowds("save, update with version and index", update, plainUpdate);
        inTransactions(ground, ranking, "save, update with version and index", update, plainUpdate);

        Contender.Call insert = random -> expect(
                0L,
                notes.save(new Note(null, random.nextInt(OWNERS), nextBody(ground), null))
                        .version());
        Contender.Call plainInsert =
                random -> expect(1, ground.sql.update(INSERT_NOTE, random.nextInt(OWNERS), nextBody(ground)));
        ranking.addCrowds("save, new with index", insert, plainInsert);
        inTransactions(ground, ranking, "save, new with index", insert, plainInsert);
        ranking.add(
                "saveAll of 1, new with index",
                random -> expect(
                        1,
                        notes.saveAll(List.of(new Note(null, random.nextInt(OWNERS), nextBody(ground), null)))
                                .size()),
                plainInsert);
        ranking.add(
                "saveAll of 1,000 updates with version and index",
                random -> ours.addAll(notes.saveAll(Stream.generate(ours::remove)
                        .limit(1000)
                        .map(note -> new Note(note.id(), note.ownerId(), nextBody(ground), note.version()))
                        .toList())),
                random -> ground.batch(
                        "UPDATE note SET body = ?, version = version + 1 WHERE id = ?", some.subList(1, 1001), id ->
                                new Object[] {nextBody(ground), id}));
        ranking.add(
                "insert and delete with index",
                random -> notes.delete(notes.insert(new Note(null, OWNERS, nextBody(ground), null))),
                random -> {
                    ground.sql.update(INSERT_NOTE, OWNERS, nextBody(ground));
                    expect(1, ground.sql.update("DELETE FROM note WHERE owner_id = ?", OWNERS));
                });
        ranking.add(
                "saveAll and deleteBy of 4,096",
                random -> {
                    notes.saveAll(some.stream()
                            .map(id -> new Note(null, OWNERS, ground.body(id), null))
                            .toList());
                    expect((long) some.size(), notes.deleteByOwnerId(OWNERS));
                },
                random -> {
                    ground.batch(INSERT_NOTE, some, id -> new Object[] {OWNERS, ground.body(id)});
                    expect(some.size(), ground.sql.update("DELETE FROM note WHERE owner_id = ?", OWNERS));
                });
        Instant yesterday = Instant.now().minus(Duration.ofDays(1));
        ranking.add(
                "newIdAt and save",
                random -> expect(
                        0L,
                        notes.save(new Note(
                                        notes.newIdAt(yesterday.minusMillis(random.nextInt(1_000_000))),
                                        1,
                                        nextBody(ground),
                                        null))
                                .version()),
                plainInsert);

        Accounts accounts = ground.application.get(Accounts.class);
        for (int threads : List.of(1, 64)) {
            ranking.add(
                    "save, new with a unique value",
                    threads,
                    random -> requireNonNull(
                            accounts.save(new Account(null, "handle" + turns.incrementAndGet(), nextBody(ground)))
                                    .id()),
                    random -> expect(
                            1,
                            ground.sql.update(
                                    "INSERT INTO account (handle, body) VALUES (?, ?)",
                                    "handle" + turns.incrementAndGet(),
                                    nextBody(ground))));
        }
    }

    private void unindexed(Ground ground, Ranking ranking) {
        Plains plains = ground.application.get(Plains.class);
        ranking.add(
                "insertAll and deleteAllById of all",
                random -> {
                    expect(
                            ground.many,
                            plains.insertAll(ground.ids.stream()
                                            .map(id -> new Plain(id, ground.body(id)))
                                            .toList())
                                    .size());
                    plains.deleteAllById(ground.ids);
                },
                random -> {
                    ground.insertPlain(ground.ids);
                    expect(
                            ground.many,
                            ground.sql.update("DELETE FROM plain WHERE id IN (" + Ground.commas(ground.ids) + ")"));
                });
        List<Long> some = ground.ids.subList(0, 4096);
        ranking.add(
                "saveAll and deleteAll of 4,096",
                random -> {
                    plains.saveAll(some.stream()
                            .map(id -> new Plain(id, ground.body(id)))
                            .toList());
                    plains.deleteAll();
                },
                random -> {
                    ground.insertPlain(some);
                    expect(some.size(), ground.sql.update("DELETE FROM plain"));
                });
        expect(0L, plains.count());
        ranking.add(
                "save and deleteById",
                random -> plains.deleteById(
                        plains.save(new Plain(1L, nextBody(ground))).id()),
                random -> {
                    ground.sql.update(UPSERT, 1, nextBody(ground));
                    expect(1, ground.sql.update("DELETE FROM plain WHERE id = 1"));
                });
        Contender.Call upsert = random -> ground.sql.update(UPSERT, ground.anyId(random), nextBody(ground));
        ranking.addCrowds(
                "save, assigned id", random -> plains.save(new Plain(ground.anyId(random), nextBody(ground))), upsert);
        var mutables = ground.application.get(Mutables.class);
        ranking.add(
                "save, mutable class",
                random -> mutables.save(new Mutable(ground.anyId(random), nextBody(ground))),
                upsert);
        var nameds = ground.application.get(Nameds.class);
        ranking.add(
                "save, string key",
                random -> nameds.save(new Named("name-" + ground.anyId(random), nextBody(ground))),
                upsert);
        var legacies = ground.application.get(Legacies.class);
        ranking.add(
                "save, adopted table",
                random -> legacies.save(new Legacy(ground.anyId(random), nextBody(ground))),
                upsert);
        var inMemcached = ground.application.get(InMemcacheds.class);
        ranking.add(
                "save, cached in memcached",
                64,
                random -> inMemcached.save(new InMemcached(ground.anyId(random), nextBody(ground))),
                upsert);
        ranking.add(
                "save of 100 KB",
                random -> plains.save(new Plain(-1L, ground.body(-turns.incrementAndGet()))),
                random -> ground.sql.update(UPSERT, -1, ground.body(-turns.incrementAndGet())));
    }

    // MySQL skips an update that changes nothing.
    private String nextBody(Ground ground) {
        return ground.body(turns.incrementAndGet());
    }

    private static void inTransactions(
            Ground ground, Ranking ranking, String name, Contender.Call ours, Contender.Call plain) {
        ranking.add(
                name + ", in a transaction",
                within(ground.ourTransaction, ours),
                within(ground.plainTransaction, plain));
    }

    private static Contender.Call within(TransactionTemplate transaction, Contender.Call call) {
        return random -> transaction.executeWithoutResult(
                status -> ThrowingConsumer.of(call::run).accept(random));
    }
}
