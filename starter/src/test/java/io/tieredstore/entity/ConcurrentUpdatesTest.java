package io.tieredstore.entity;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.support.Combiner;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.TestDatabase;
import io.tieredstore.testing.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.Version;

/** Updates that share a commit. Without the Databus, so that nothing mends what they get wrong. */
@ParameterizedClass(name = "MariaDB: {0}")
@ValueSource(booleans = {false, true})
class ConcurrentUpdatesTest {

    @Sharded(name = "task", shards = 4)
    @IndexContent(owner = "ownerId")
    record Task(
            @Id Long id, long ownerId, long edits, @Version Long version) {}

    @Sharded(name = "card", shards = 4)
    @IndexContent(owner = "ownerId")
    record Card(@Id Long id, long ownerId, @Version Integer version) {}

    @Sharded(name = "label", shards = 1)
    record Label(@Id Long id, String text) {}

    interface Tasks extends TieredRepository<Task, Long> {
        List<Long> findIdsByOwnerId(long ownerId);
    }

    interface Cards extends TieredRepository<Card, Long> {
        List<Long> findIdsByOwnerId(long ownerId);
    }

    interface Labels extends TieredRepository<Label, Long> {}

    private static TestDatabase database;
    private static TcpProxy proxy;
    private static Instance instance;

    @Parameter
    boolean mariaDb;

    @BeforeParameterizedClassInvocation
    static void start(boolean mariaDb) {
        database = mariaDb ? Servers.databaseOnMariaDb() : Servers.database();
        proxy = TcpProxy.to(database.port());
        instance = Instance.on(database.via(proxy.port()), Tasks.class, Cards.class, Labels.class)
                .withoutDatabus()
                .start();
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        instance.close();
        proxy.close();
    }

    @Test
    void save_manyThreadsOnFewRows_losesNoEditAndKeepsTheIndex() {
        Tasks tasks = instance.get(Tasks.class);
        List<Long> ids = tasks.saveAll(Collections.nCopies(12, new Task(null, 0, 0, null))).stream()
                .map(Task::id)
                .toList();

        IntStream.range(0, 24)
                .mapToObj(thread -> Threads.start(() -> {
                    for (int turn = 0; turn < 12; turn++) {
                        edit(tasks, ids.get((thread + turn) % ids.size()), thread % 3);
                    }
                    return true;
                }))
                .toList()
                .forEach(CompletableFuture::join);

        List<Task> stored = tasks.scan().toList();
        assertThat(stored).hasSize(12).allMatch(task -> task.edits() == 24 && task.version() == 24);
        assertThat(tasks.findAllById(ids)).containsExactlyInAnyOrderElementsOf(stored);
        for (long owner : List.of(0L, 1L, 2L)) {
            assertThat(tasks.findIdsByOwnerId(owner))
                    .containsExactlyInAnyOrderElementsOf(stored.stream()
                            .filter(task -> task.ownerId() == owner)
                            .map(Task::id)
                            .toList());
        }
    }

    private static void edit(Tasks tasks, long id, long owner) {
        for (int attempt = 0; attempt < 1000; attempt++) {
            Task task = tasks.findById(id).orElseThrow();
            try {
                tasks.save(new Task(id, owner, task.edits() + 1, task.version()));
                return;
            } catch (OptimisticLockingFailureException conflict) {
                // Another thread came first.
            }
        }
    }

    @Test
    void save_inOneGroupWithStaleRepeatedDeletedAndLockedRows_eachGetsItsOwnOutcome() {
        Cards cards = instance.get(Cards.class);
        int version = cards.saveAll(LongStream.rangeClosed(1, 10)
                        .mapToObj(id -> new Card(id, 0, null))
                        .toList())
                .get(0)
                .version();
        cards.save(new Card(4L, 0, version));
        cards.deleteById(5L);
        var stored = new ArrayList<CompletableFuture<Card>>();
        var stale = new ArrayList<CompletableFuture<Card>>();
        var locked = new ArrayList<CompletableFuture<Card>>();
        Duration patience = Duration.ofSeconds(10);

        database.inOneSession(sql -> {
            sql.execute("BEGIN");
            for (long id : List.of(1L, 2L, 6L)) {
                sql.queryForList(
                        "SELECT id FROM " + database.tableHolding("card", id) + " WHERE id = ? FOR UPDATE", id);
            }
            // Updates form groups only while two others are under way.
            TcpProxy.Count alone = proxy.count("FOR UPDATE");
            List.of(1L, 2L).forEach(id -> locked.add(Threads.start(() -> cards.save(new Card(id, 1, version)))));
            eventually().until(() -> alone.get() == 2);
            TcpProxy.Count commits = proxy.count("UPDATE `card_", "COMMIT");
            try (TcpProxy.Trap firstGroup = proxy.holdRequest("FOR UPDATE")) {
                stored.add(Threads.start(() -> cards.save(new Card(3L, 1, version))));
                firstGroup.awaitCaught();
                stale.add(queued(() -> cards.save(new Card(4L, 2, version))));
                stale.add(queued(() -> cards.save(new Card(5L, 2, version))));
                locked.add(queued(() -> cards.save(new Card(6L, 1, version))));
                LongStream.rangeClosed(7, 10)
                        .forEach(id -> stored.add(queued(() -> cards.save(new Card(id, 1, version)))));
                stale.add(queued(() -> cards.save(new Card(7L, 2, version))));
            }

            stored.forEach(save -> assertThat(save).succeedsWithin(patience));
            stale.forEach(save -> assertThat(save)
                    .failsWithin(patience)
                    .withThrowableThat()
                    .withCauseInstanceOf(OptimisticLockingFailureException.class));
            assertThat(commits.get()).isEqualTo(2);
            assertThat(locked).noneMatch(CompletableFuture::isDone);
            sql.execute("COMMIT");
        });

        locked.forEach(CompletableFuture::join);
        assertThat(cards.scan())
                .hasSize(9)
                .allMatch(card -> card.version() == version + 1 && card.ownerId() == (card.id() == 4 ? 0 : 1));
        assertThat(cards.findIdsByOwnerId(0)).containsExactly(4L);
        assertThat(cards.findIdsByOwnerId(1)).containsExactlyInAnyOrder(1L, 2L, 3L, 6L, 7L, 8L, 9L, 10L);
        assertThat(cards.findIdsByOwnerId(2)).isEmpty();
    }

    /** Returns once the save waits for the next group. */
    private static CompletableFuture<Card> queued(Supplier<Card> save) {
        var caller = new CompletableFuture<Thread>();
        CompletableFuture<Card> outcome = Threads.start(() -> {
            caller.complete(Thread.currentThread());
            return save.get();
        });
        eventually().until(() -> LockSupport.getBlocker(caller.join()) instanceof Combiner.Call);
        return outcome;
    }

    @Test
    void save_whileOthersWaitForALockedRow_isNotHeldUpAndNoneIsLost() {
        Labels labels = instance.get(Labels.class);
        labels.saveAll(List.of(new Label(1L, "old"), new Label(2L, "old")));
        var waiting = new ArrayList<CompletableFuture<Label>>();

        database.inOneSession(sql -> {
            sql.execute("BEGIN");
            sql.execute("UPDATE label_0000 SET text = 'locked' WHERE id = 1");
            IntStream.range(0, 6).forEach(i -> waiting.add(Threads.start(() -> labels.save(new Label(1L, "new")))));
            eventually()
                    .until(() -> sql.queryForList(
                                            "SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND info LIKE 'INSERT INTO `label%'")
                                    .size()
                            == 6);

            labels.save(new Label(2L, "new"));
            labels.save(new Label(3L, "new"));

            assertThat(waiting).noneMatch(CompletableFuture::isDone);
            sql.execute("COMMIT");
        });

        waiting.forEach(CompletableFuture::join);
        assertThat(labels.scan()).containsExactly(new Label(1L, "new"), new Label(2L, "new"), new Label(3L, "new"));
    }
}
