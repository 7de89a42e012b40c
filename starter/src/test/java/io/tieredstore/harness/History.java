package io.tieredstore.harness;

import io.tieredstore.harness.Operation.Outcome;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Iterator;
import java.util.PriorityQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What all workers have done. It can be read while they run, and is never in the heap as a whole. */
public final class History {
    /**
     * Some calls in a span of time.
     *
     * @param failed those of unknown outcome; a refusal is an answer, and counts as neither
     * @param longestPause the longest time in which none succeeded
     */
    public record Figures(long succeeded, long failed, Duration longestCall, Duration longestPause) {}

    private record Head(Operation operation, Iterator<Operation> rest) {}

    private final Path directory;

    History(Path directory) {
        this.directory = directory;
    }

    /** In the order of their starts. A call that had not ended when this began is of unknown outcome. */
    public void forEach(Consumer<Operation> action) {
        long now = System.nanoTime();
        var heads = new PriorityQueue<Head>(
                Comparator.comparingLong(head -> head.operation().start()));
        Consumer<Iterator<Operation>> advance = rest -> {
            if (rest.hasNext()) {
                heads.add(new Head(rest.next(), rest));
            }
        };
        try (Stream<Path> files = Files.list(directory)) {
            files.map(Recorder::read).forEach(advance);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        for (Head head; (head = heads.poll()) != null && head.operation().start() < now; advance.accept(head.rest())) {
            Operation op = head.operation();
            action.accept(
                    op.end() <= now
                            ? op
                            : new Operation(
                                    op.worker(),
                                    op.kind(),
                                    op.subject(),
                                    op.key(),
                                    op.value(),
                                    op.start(),
                                    Operation.NEVER,
                                    Outcome.UNKNOWN,
                                    op.extra()));
        }
    }

    /** Of the chosen calls that ended between two readings of {@link System#nanoTime()}. */
    public Figures between(long from, long to, Predicate<Operation> chosen) {
        var successfulMillis = new BitSet();
        var succeeded = new AtomicLong();
        var failed = new AtomicLong();
        var longestCall = new AtomicLong();
        forEach(op -> {
            if (!op.extra() && op.end() >= from && op.end() <= to && chosen.test(op)) {
                longestCall.accumulateAndGet(op.end() - op.start(), Math::max);
                if (op.outcome() == Outcome.DONE) {
                    succeeded.incrementAndGet();
                    successfulMillis.set(millis(op.end() - from));
                } else if (op.outcome() == Outcome.UNKNOWN) {
                    failed.incrementAndGet();
                }
            }
        });
        successfulMillis.set(millis(to - from));
        int longestPause = 0;
        for (int last = 0, next; (next = successfulMillis.nextSetBit(last + 1)) > 0; last = next) {
            longestPause = Math.max(longestPause, next - last);
        }
        return new Figures(
                succeeded.get(), failed.get(), Duration.ofNanos(longestCall.get()), Duration.ofMillis(longestPause));
    }

    private static int millis(long nanos) {
        return (int) TimeUnit.NANOSECONDS.toMillis(nanos);
    }
}
