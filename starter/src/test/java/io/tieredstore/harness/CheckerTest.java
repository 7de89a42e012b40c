package io.tieredstore.harness;

import static io.tieredstore.harness.Operation.Kind.DELETE;
import static io.tieredstore.harness.Operation.Kind.FOUND;
import static io.tieredstore.harness.Operation.Kind.INSERT;
import static io.tieredstore.harness.Operation.Kind.KEPT;
import static io.tieredstore.harness.Operation.Kind.MISSED;
import static io.tieredstore.harness.Operation.Kind.NEW_ID;
import static io.tieredstore.harness.Operation.Kind.READ;
import static io.tieredstore.harness.Operation.Kind.SQL_WRITE;
import static io.tieredstore.harness.Operation.Kind.STORED;
import static io.tieredstore.harness.Operation.Kind.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.harness.Operation.Kind;
import io.tieredstore.harness.Operation.Outcome;
import io.tieredstore.harness.Violation.Rule;
import io.tieredstore.support.Waits;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Histories of one key, in which the bound is 100 and a call takes 5 unless it says otherwise. */
class CheckerTest {
    private Subject subject = Subject.POST;

    @Test
    void read_onAnotherWorker_mayBeOldOnlyWithinTheBound() {
        assertThat(rules(done(0, WRITE, 1, 0), done(1, READ, 0, 104))).isEmpty();
        assertThat(check(done(0, WRITE, 1, 0), done(1, READ, 0, 104)).oldestRead())
                .hasNanos(99);
        assertThat(rules(done(0, WRITE, 1, 0), done(1, READ, 0, 105))).containsExactly(Rule.STALE_READ);
    }

    @Test
    void read_onTheWriter_isNewUnlessItOverlapsOrTheWriteWasPlainSql() {
        assertThat(rules(done(0, WRITE, 1, 0), done(0, READ, 0, 6))).containsExactly(Rule.OWN_WRITE_UNREAD);
        assertThat(rules(done(0, WRITE, 1, 0), done(0, READ, 0, 4))).isEmpty();
        assertThat(rules(done(0, SQL_WRITE, 1, 0), done(0, READ, 0, 6))).isEmpty();
    }

    @Test
    void write_ofUnknownOutcome_mayShowOrNotButOnceSeenIsDue() {
        Operation unknown = failed(WRITE, 1, 0, Outcome.UNKNOWN);
        assertThat(rules(unknown, done(0, READ, 0, 500), done(0, READ, 1, 600))).isEmpty();
        assertThat(rules(unknown, done(0, READ, 1, 10), done(1, READ, 0, 200))).containsExactly(Rule.STALE_READ);
    }

    @Test
    void read_ofARefusedOrLaterWrite_isUnexplained() {
        assertThat(rules(failed(WRITE, 1, 0, Outcome.REFUSED), done(1, READ, 1, 10)))
                .containsExactly(Rule.UNEXPLAINED_VALUE);
        assertThat(rules(done(1, READ, 1, 0), done(0, WRITE, 1, 6))).containsExactly(Rule.UNEXPLAINED_VALUE);
        assertThat(rules(done(1, READ, 1, 0), done(0, WRITE, 1, 4))).isEmpty();
    }

    @Test
    void write_whoseNumberIsGivenAgainOrNotStored_isLost() {
        assertThat(rules(done(0, WRITE, 1, 0), done(1, SQL_WRITE, 1, 2))).containsExactly(Rule.LOST_WRITE);
        assertThat(rules(done(0, WRITE, 1, 0), done(1, WRITE, 1, 10))).containsExactly(Rule.LOST_WRITE);
        assertThat(rules(done(0, WRITE, 1, 0), done(1, STORED, 0, 10))).containsExactly(Rule.LOST_WRITE);
    }

    @Test
    void counter_isExactUpToItsUnknownIncrements() {
        subject = Subject.COUNTER;
        Operation unknown = failed(WRITE, 0, 0, Outcome.UNKNOWN);
        assertThat(rules(unknown, done(0, WRITE, 2, 10), done(1, READ, 2, 20))).isEmpty();
        assertThat(rules(unknown, done(0, WRITE, 3, 10))).containsExactly(Rule.UNEXPLAINED_VALUE);
        assertThat(rules(done(0, WRITE, 1, 0), done(1, READ, 0, 6))).containsExactly(Rule.LOST_WRITE);
    }

    @Test
    void lookUp_mayMissOnlyWhileTheRowCanBeAtAnotherNumber() {
        Operation write = done(0, WRITE, 1, 0);
        assertThat(rules(write, done(1, MISSED, 1, 10), done(1, FOUND, 0, 20), done(1, MISSED, 2, 200)))
                .isEmpty();
        assertThat(rules(write, done(0, MISSED, 1, 10))).containsExactly(Rule.OWN_WRITE_UNREAD);
        assertThat(rules(write, done(1, MISSED, 1, 200))).containsExactly(Rule.STALE_READ);
        assertThat(rules(write, done(1, FOUND, 0, 200))).containsExactly(Rule.STALE_READ);
        assertThat(rules(write, done(1, MISSED, 1, 200), done(0, WRITE, 2, 203)))
                .isEmpty();
    }

    @Test
    void prize_withTwoHolders_isShared() {
        subject = Subject.PRIZE;
        assertThat(rules(done(0, WRITE, 1, 0), done(1, WRITE, 1, 1))).containsExactly(Rule.UNIQUE_VALUE_SHARED);
        assertThat(rules(failed(WRITE, 1, 0, Outcome.UNKNOWN), done(1, WRITE, 1, 1), done(0, STORED, 2, 50)))
                .containsExactly(Rule.UNIQUE_VALUE_SHARED);
    }

    @Test
    void ids_repeatedLostOrUndeleted_areFound() {
        Operation audit = done(0, STORED, 0, 50);
        Operation insert = done(0, INSERT, 7, 0);
        assertThat(rules(insert, done(1, NEW_ID, 7, 10))).containsExactly(Rule.REPEATED_ID);
        assertThat(rules(insert, audit)).containsExactly(Rule.LOST_WRITE);
        assertThat(rules(insert, done(0, DELETE, 7, 10), audit, done(0, KEPT, 7, 50)))
                .containsExactly(Rule.LOST_WRITE);
        assertThat(rules(insert, failed(DELETE, 7, 10, Outcome.UNKNOWN), audit)).isEmpty();
        assertThat(rules(insert, audit, done(0, KEPT, 7, 50))).isEmpty();
    }

    @Test
    void progress_tooFewCallsOrASortMissingAfterTheFaults_fallsShort() {
        var progress = new Progress(1, 100, 2, false);
        progress.accept(done(0, WRITE, 1, 0));
        assertThat(progress.shortfalls())
                .extracting(Violation::evidence)
                .satisfiesExactly(
                        few -> assertThat(few).startsWith("1 of 2"),
                        missing -> assertThat(missing).contains("kind=WRITE, subject=POST"));
        progress.accept(done(0, WRITE, 2, 100));
        assertThat(progress.shortfalls()).singleElement().asString().doesNotContain("kind=WRITE, subject=POST");
    }

    @Test
    void history_ofSeveralThreads_comesBackInOrderWithUnfinishedCallsUnknown(@TempDir Path directory) {
        List<Recorder> recorders = List.of(new Recorder(directory, 0), new Recorder(directory, Operation.DRIVER));
        long from = System.nanoTime() - Duration.ofSeconds(1).toNanos();
        int count = 140_000;
        IntStream.range(0, count)
                .forEach(i -> recorders
                        .get(i % 2)
                        .append(Kind.WRONG, Subject.COUNTER, i, -i, from + i, false)
                        .end(Outcome.DONE));
        recorders.get(0).begin(WRITE, Subject.NOTE, 3, 9);
        Waits.pause(Duration.ofMillis(1));
        var read = new ArrayList<Operation>();
        new History(directory).forEach(read::add);

        assertThat(read.remove(count))
                .extracting(Operation::kind, Operation::value, Operation::outcome, Operation::end)
                .containsExactly(WRITE, 9L, Outcome.UNKNOWN, Operation.NEVER);
        assertThat(read)
                .hasSize(count)
                .allMatch(op -> op.kind() == Kind.WRONG
                        && op.subject() == Subject.COUNTER
                        && op.value() == -op.key()
                        && op.start() == from + op.key()
                        && op.worker() == -(op.key() % 2));
        assertThat(read).isSortedAccordingTo(Comparator.comparingLong(Operation::start));
        History.Figures figures = new History(directory).between(from, System.nanoTime(), op -> op.worker() == 0);
        assertThat(figures.succeeded()).isEqualTo(count / 2);
        assertThat(figures.longestPause()).isGreaterThanOrEqualTo(Duration.ofSeconds(1));
    }

    private Operation done(int worker, Kind kind, long value, long start) {
        return new Operation(worker, kind, subject, 0, value, start, start + 5, Outcome.DONE, false);
    }

    private Operation failed(Kind kind, long value, long start, Outcome outcome) {
        return new Operation(0, kind, subject, 0, value, start, start + 5, outcome, false);
    }

    private static Report check(Operation... history) {
        var checker = new Checker(Duration.ofNanos(100));
        Stream.of(history).forEach(checker);
        return checker.finish(0);
    }

    private static List<Rule> rules(Operation... history) {
        return check(history).violations().stream().map(Violation::rule).toList();
    }
}
