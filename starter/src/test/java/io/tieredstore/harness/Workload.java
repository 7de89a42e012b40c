package io.tieredstore.harness;

import io.tieredstore.harness.Operation.Kind;
import io.tieredstore.support.Waits;
import io.tieredstore.testing.Instance;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.IncorrectResultSizeDataAccessException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.dao.InvalidDataAccessResourceUsageException;
import org.springframework.transaction.TransactionException;

/**
 * A worker's seeded load. Each activity has a thread and a pace of its own, so one that is stuck stops no other.
 *
 * <p>A key that is written all the time never stays stale for long. So all writers, and half of the reads, follow a
 * spotlight that moves over the keys: each key has a burst of races, and is then only read for longer than the bound.
 */
final class Workload {
    private static final Logger LOG = LoggerFactory.getLogger(Workload.class);
    private static final long SPOTLIGHT_STEP_NANOS = Duration.ofMillis(30).toNanos();
    private static final int SPOTLIGHT_KEYS = 3;
    private static final long PRIZE_EVERY_NANOS = Duration.ofMillis(200).toNanos();
    private static final int READS_PER_STEP = 40;
    private static final int VISIT_PRIZES = 16;
    private static final int MAX_WORKERS = 16;
    private static final Duration AFTER_FAILURE = Duration.ofMillis(20);
    private static final List<Subject> WRITTEN = List.of(Subject.POST, Subject.CARD, Subject.ACCOUNT, Subject.NOTE);
    private static final List<Subject> IN_THE_HEAP =
            List.of(Subject.POST, Subject.CARD, Subject.ACCOUNT, Subject.BALLAST);

    private final Instance instance;
    private final WorkerSettings settings;
    private final SplittableRandom seeds;
    private final List<Thread> threads = new ArrayList<>();
    private final Map<Class<?>, Long> loggedAt = new ConcurrentHashMap<>();
    private volatile boolean resting;
    private volatile int lastVisit;

    Workload(Instance instance, WorkerSettings settings) {
        this.instance = instance;
        this.settings = settings;
        this.seeds = new SplittableRandom(settings.seed());
    }

    void start() {
        resting = false;
        for (int i = 0; i < 2; i++) {
            every(2, this::readRows);
            every(25, this::writeRow);
            every(8, this::count);
        }
        every(3, (client, random) -> client.read(Subject.NOTE, anyKey(random)));
        every(4, this::query);
        every(50, this::insert);
        every(50, this::competeForPrize);
        var present = new ArrayDeque<Integer>();
        every(10, (client, random) -> hostVisitor(client, present));
        every(
                5,
                (client, random) -> client.lookForVisitor(
                        visitor(Math.max(0, prize() + 2 - random.nextInt(3 * VISIT_PRIZES)), random.nextInt(2))));
        if (settings.plainSql() != PlainSqlMode.NONE) {
            var sql = new PlainSql(settings.rows(), settings.urls());
            every(
                    25,
                    (client, random) -> sql.raise(
                            random.nextBoolean() ? Subject.POST : Subject.NOTE,
                            litKey(random),
                            settings.plainSql() == PlainSqlMode.XA,
                            client.recorder()));
        }
    }

    /** Returns when every call has ended. */
    void rest() throws InterruptedException {
        resting = true;
        for (Thread thread : threads) {
            thread.join();
        }
        threads.clear();
    }

    Client newClient() {
        return new Client(instance, settings.rows(), new Recorder(settings.history(), settings.worker()));
    }

    private void readRows(Client client, SplittableRandom random) {
        for (int i = 0; i < READS_PER_STEP; i++) {
            client.read(pick(IN_THE_HEAP, random), anyKey(random));
        }
    }

    private void writeRow(Client client, SplittableRandom random) {
        Subject subject = pick(WRITTEN, random);
        int key = litKey(random);
        int manner = random.nextInt(10);
        if (manner == 0) {
            client.raiseAndRollBack(subject, key);
            return;
        }
        long version = client.raise(subject, key, manner <= 2);
        client.read(subject, key);
        if (subject == Subject.CARD || subject == Subject.ACCOUNT) {
            client.lookUp(subject, key, version - random.nextInt(2));
        }
    }

    private void query(Client client, SplittableRandom random) {
        int key = anyKey(random);
        switch (random.nextInt(8)) {
            case 0 -> client.readPage(random.nextInt(2 * Rows.AUTHORS));
            case 1 -> client.readSeveral(pick(Subject.ROWS, random), key, 8);
            case 2 -> client.readPrize(Math.max(0, prize() + 1 - random.nextInt(40)));
            default -> {
                Subject subject = random.nextBoolean() ? Subject.CARD : Subject.ACCOUNT;
                client.lookUp(subject, key, Math.max(0, client.read(subject, key) + random.nextInt(3) - 1));
            }
        }
    }

    private void count(Client client, SplittableRandom random) {
        if (random.nextInt(4) == 0) {
            client.readCounter(anyKey(random));
        } else {
            client.increment(anyKey(random));
        }
    }

    private void insert(Client client, SplittableRandom random) {
        for (int i = 0; i < 8; i++) {
            client.issueId(i == 0 && random.nextInt(8) == 0);
        }
        client.insertPost(Rows.AUTHORS + random.nextInt(Rows.AUTHORS), random.nextBoolean());
    }

    // All workers wait for the same moment, so that their claims race.
    private void competeForPrize(Client client, SplittableRandom random) {
        int prize = prize() + 1;
        client.readPrize(prize);
        LockSupport.parkNanos(prize * PRIZE_EVERY_NANOS - elapsed());
        client.claimPrize(prize);
        client.readPrize(prize);
    }

    // Each stays for longer than the bound, and is looked for before it comes and long after it has gone.
    private void hostVisitor(Client client, Deque<Integer> present) {
        int turn = prize() + 1;
        LockSupport.parkNanos(turn * PRIZE_EVERY_NANOS - elapsed());
        if (turn > lastVisit) {
            lastVisit = turn;
            client.moveVisitor(visitor(turn, settings.worker()), 1);
            present.add(visitor(turn, settings.worker()));
        }
        if (present.size() > VISIT_PRIZES) {
            client.moveVisitor(present.remove(), 2);
        }
    }

    private static int visitor(int turn, int worker) {
        return turn * MAX_WORKERS + worker;
    }

    int prize() {
        return (int) (elapsed() / PRIZE_EVERY_NANOS);
    }

    private int litKey(SplittableRandom random) {
        return (int) ((elapsed() / SPOTLIGHT_STEP_NANOS + random.nextInt(SPOTLIGHT_KEYS)) % Subject.KEYS);
    }

    private int anyKey(SplittableRandom random) {
        return random.nextBoolean() ? litKey(random) : random.nextInt(Subject.KEYS);
    }

    private long elapsed() {
        return System.nanoTime() - settings.origin();
    }

    private static Subject pick(List<Subject> subjects, SplittableRandom random) {
        return subjects.get(random.nextInt(subjects.size()));
    }

    private void every(int millis, BiConsumer<Client, SplittableRandom> step) {
        Client client = newClient();
        SplittableRandom random = seeds.split();
        var thread = new Thread(
                () -> {
                    while (!resting) {
                        try {
                            step.accept(client, random);
                        } catch (RuntimeException | Error e) {
                            note(e, client.recorder());
                            Waits.pause(AFTER_FAILURE);
                        }
                        LockSupport.parkNanos(random.nextLong(TimeUnit.MILLISECONDS.toNanos(2L * millis)));
                    }
                },
                "load-" + threads.size());
        threads.add(thread);
        thread.start();
    }

    // A fault may fail a call, but only with Spring's exceptions, and never with one that blames the data or the
    // caller.
    private void note(Throwable failure, Recorder recorder) {
        boolean excused = (failure instanceof DataAccessException || failure instanceof TransactionException)
                && !(failure instanceof DataIntegrityViolationException
                        || failure instanceof IncorrectResultSizeDataAccessException
                        || failure instanceof InvalidDataAccessResourceUsageException
                        || failure instanceof InvalidDataAccessApiUsageException);
        long second = TimeUnit.NANOSECONDS.toSeconds(elapsed());
        boolean news = !Objects.equals(loggedAt.put(failure.getClass(), second), second);
        if (!excused) {
            recorder.extra(Kind.WRONG, Subject.POST, 0, 0, System.nanoTime());
        }
        if (news && excused) {
            LOG.info("A call failed: {}", failure.toString());
        } else if (news) {
            LOG.error("Wrong answer", failure);
        }
    }
}
