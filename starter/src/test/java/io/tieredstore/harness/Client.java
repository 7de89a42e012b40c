package io.tieredstore.harness;

import io.tieredstore.harness.Entities.Account;
import io.tieredstore.harness.Entities.Accounts;
import io.tieredstore.harness.Entities.Cards;
import io.tieredstore.harness.Entities.Post;
import io.tieredstore.harness.Entities.Posts;
import io.tieredstore.harness.Entities.Row;
import io.tieredstore.harness.Entities.Tallies;
import io.tieredstore.harness.Entities.Tally;
import io.tieredstore.harness.Operation.Kind;
import io.tieredstore.harness.Operation.Outcome;
import io.tieredstore.id.Ids;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.testing.Instance;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.data.domain.Limit;
import org.springframework.transaction.support.TransactionTemplate;

/** One thread's calls to the repositories, each recorded. A failure is recorded and then thrown on. */
final class Client {
    /** An answer that is wrong whatever the other workers did. */
    static final class WrongAnswer extends RuntimeException {
        WrongAnswer(String what) {
            super(what);
        }
    }

    private final Rows rows;
    private final Recorder recorder;
    private final Map<Subject, TieredRepository<Row, Long>> repositories = new EnumMap<>(Subject.class);
    private final Posts posts;
    private final Cards cards;
    private final Accounts accounts;
    private final Tallies tallies;
    private final Ids ids;
    private final TransactionTemplate transactions;

    Client(Instance instance, Rows rows, Recorder recorder) {
        this.rows = rows;
        this.recorder = recorder;
        Subject.ROWS.forEach(subject -> repositories.put(subject, Rows.repository(instance, subject)));
        this.posts = instance.get(Posts.class);
        this.cards = instance.get(Cards.class);
        this.accounts = instance.get(Accounts.class);
        this.tallies = instance.get(Tallies.class);
        this.ids = instance.get(Ids.class);
        this.transactions = instance.get(TransactionTemplate.class);
    }

    Recorder recorder() {
        return recorder;
    }

    long read(Subject subject, int key) {
        return ask(
                Kind.READ,
                subject,
                key,
                () -> versionOf(
                        subject,
                        key,
                        repositories
                                .get(subject)
                                .findById(rows.id(subject, key))
                                .orElse(null)));
    }

    void readSeveral(Subject subject, int firstKey, int count) {
        List<Integer> keys = IntStream.range(0, count)
                .mapToObj(i -> (firstKey + i) % Subject.KEYS)
                .toList();
        Recorder.Call call = recorder.begin(Kind.QUERY, subject, firstKey, 0);
        List<Row> found = finish(
                call,
                () -> repositories
                        .get(subject)
                        .findAllById(
                                keys.stream().map(key -> rows.id(subject, key)).toList()));
        expect(found.size() == count, found);
        for (int i = 0; i < count; i++) {
            recorder.extra(
                    Kind.READ, subject, keys.get(i), versionOf(subject, keys.get(i), found.get(i)), call.start());
        }
    }

    /** Asks the cards' index or the accounts' handles whether the row is at this version. */
    void lookUp(Subject subject, int key, long version) {
        Recorder.Call call = recorder.begin(Kind.QUERY, subject, key, version);
        List<?> found = finish(
                call,
                () -> subject == Subject.CARD
                        ? cards.findIdsByOwner(Rows.owner(key, version))
                        : accounts.findByHandle(Rows.text(key, version)).stream()
                                .toList());
        Object right = subject == Subject.CARD ? rows.id(subject, key) : rows.at(subject, key, version);
        expect(found.isEmpty() || found.equals(List.of(right)), found);
        recorder.extra(found.isEmpty() ? Kind.MISSED : Kind.FOUND, subject, key, version, call.start());
    }

    /** The posts' index is on another server and follows its content, so a page may lack a post but never has a foreign one. */
    void readPage(int author) {
        List<Post> page = finish(
                recorder.begin(Kind.QUERY, Subject.POST, author, 0),
                () -> posts.findByAuthorOrderByIdDesc(author, Limit.of(5)));
        for (int i = 0; i < page.size(); i++) {
            expect(
                    page.get(i).author() == author
                            && (i == 0 || page.get(i).id() < page.get(i - 1).id()),
                    page);
        }
    }

    /** Returns the version that it tried to write, from the one that it read. */
    long raise(Subject subject, int key, boolean inTransaction) {
        long next = read(subject, key) + 1;
        Supplier<Row> save = () -> repositories.get(subject).save(rows.leadingTo(subject, key, next));
        write(
                subject,
                key,
                next,
                OptimisticLockingFailureException.class,
                () -> versionOf(subject, key, inTransaction ? transactions.execute(status -> save.get()) : save.get()));
        return next;
    }

    void raiseAndRollBack(Subject subject, int key) {
        long next = read(subject, key) + 1;
        Recorder.Call call = recorder.begin(Kind.QUERY, subject, key, next);
        try {
            transactions.executeWithoutResult(status -> {
                Row saved = repositories.get(subject).save(rows.spoiled(subject, key, next));
                expect(repositories.get(subject).findById(saved.id()).equals(Optional.of(saved)), saved);
                status.setRollbackOnly();
            });
            call.end(Outcome.DONE);
        } catch (OptimisticLockingFailureException stale) {
            call.end(Outcome.REFUSED);
        } catch (RuntimeException e) {
            call.end(Outcome.UNKNOWN);
            throw e;
        }
    }

    void claimPrize(int prize) {
        write(Subject.PRIZE, prize, 1, DuplicateKeyException.class, () -> {
            accounts.save(new Account(null, Rows.PRIZE + prize, null));
            return 1;
        });
    }

    void readPrize(int prize) {
        ask(
                Kind.READ,
                Subject.PRIZE,
                prize,
                () -> accounts.findByHandle(Rows.PRIZE + prize).isPresent() ? 1 : 0);
    }

    /** Inserts the visitor at 1, and deletes it at 2. */
    void moveVisitor(int key, long number) {
        var visitor = new Entities.Ballast(-1L - key, null);
        write(Subject.VISITOR, key, number, Void.class, () -> {
            if (number == 1) {
                repositories.get(Subject.BALLAST).insert(visitor);
            } else {
                repositories.get(Subject.BALLAST).deleteById(visitor.id());
            }
            return number;
        });
    }

    void lookForVisitor(int key) {
        Recorder.Call call = recorder.begin(Kind.QUERY, Subject.VISITOR, key, 1);
        boolean found = finish(call, () -> repositories.get(Subject.BALLAST).existsById(-1L - key));
        recorder.extra(found ? Kind.FOUND : Kind.MISSED, Subject.VISITOR, key, 1, call.start());
    }

    void increment(int key) {
        write(
                Subject.COUNTER,
                key,
                0,
                TransientDataAccessResourceException.class,
                () -> tallies.incrementHits((long) key, 1));
    }

    void readCounter(int key) {
        ask(
                Kind.READ,
                Subject.COUNTER,
                key,
                () -> tallies.findById((long) key).map(Tally::hits).orElse(0L));
    }

    void issueId(boolean backdated) {
        ask(
                Kind.NEW_ID,
                Subject.POST,
                0,
                () -> backdated ? posts.newIdAt(rows.newest().minusSeconds(System.nanoTime() & 1023)) : ids.newId(0));
    }

    void insertPost(int author, boolean thenDelete) {
        long id = ask(
                Kind.INSERT,
                Subject.POST,
                0,
                () -> posts.save(new Post(null, author, Rows.INSERTED, null)).id());
        expectPost(id, Optional.of(new Post(id, author, Rows.INSERTED, 0L)));
        if (thenDelete) {
            finish(recorder.begin(Kind.DELETE, Subject.POST, 0, id), () -> {
                posts.deleteById(id);
                return id;
            });
            expectPost(id, Optional.empty());
        }
    }

    private void expectPost(long id, Optional<Post> right) {
        Optional<Post> found = finish(recorder.begin(Kind.QUERY, Subject.POST, 0, id), () -> posts.findById(id));
        expect(found.equals(right), found + " after writing " + id);
    }

    private long ask(Kind kind, Subject subject, int key, LongSupplier question) {
        Recorder.Call call = recorder.begin(kind, subject, key, 0);
        try {
            long answer = question.getAsLong();
            call.done(answer);
            return answer;
        } catch (RuntimeException e) {
            call.end(Outcome.UNKNOWN);
            throw e;
        }
    }

    private void write(Subject subject, int key, long number, Class<?> refusal, LongSupplier write) {
        Recorder.Call call = recorder.begin(Kind.WRITE, subject, key, number);
        try {
            call.done(write.getAsLong());
        } catch (RuntimeException e) {
            call.end(refusal.isInstance(e) ? Outcome.REFUSED : Outcome.UNKNOWN);
            if (!refusal.isInstance(e)) {
                throw e;
            }
        }
    }

    private static <T> T finish(Recorder.Call call, Supplier<T> work) {
        Outcome outcome = Outcome.UNKNOWN;
        try {
            T result = work.get();
            outcome = Outcome.DONE;
            return result;
        } finally {
            call.end(outcome);
        }
    }

    long versionOf(Subject subject, int key, Row row) {
        if (row == null || !row.equals(rows.at(subject, key, row.version()))) {
            throw new WrongAnswer(subject + " " + key + " is " + row);
        }
        return row.version();
    }

    private static void expect(boolean right, Object answer) {
        if (!right) {
            throw new WrongAnswer(answer.toString());
        }
    }
}
