package io.tieredstore.harness;

import io.tieredstore.harness.Operation.Kind;
import io.tieredstore.harness.Operation.Outcome;
import io.tieredstore.harness.Violation.Rule;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Replays a history in the order of time, and holds each answer against the promises, with no tolerance.
 *
 * <p>A key's number only rises. So what was known when a call began gives the least that it may answer, and the writes
 * that had begun when it ended give the most. A write of unknown outcome raises only the most. Memory grows with the
 * keys, by a bit for each write and by a few longs for each id, but not with reads.
 */
final class Checker implements Consumer<Operation> {
    private static final int MAX_LISTED = 20;

    /** A call in flight, with the least that it may answer and the rule that says so. */
    private record Open(Operation op, KeyState state, long least, Rule rule) {}

    private final long boundNanos;
    private final Map<Subject, Map<Integer, KeyState>> states = new EnumMap<>(Subject.class);
    private final Queue<Open> open =
            new PriorityQueue<>(Comparator.comparingLong(call -> call.op().end()));
    private final IssuedIds ids = new IssuedIds();
    private final List<Violation> listed = new ArrayList<>();
    private final Map<Outcome, Long> calls = new EnumMap<>(Outcome.class);
    private long violations;
    private long oldestRead;
    private boolean audited;

    Checker(Duration bound) {
        this.boundNanos = bound.toNanos();
    }

    /** Takes operations in the order of their starts. */
    @Override
    public void accept(Operation op) {
        endUntil(op.start());
        if (!op.extra()) {
            calls.merge(op.outcome(), 1L, Long::sum);
        }
        switch (op.kind()) {
            case NEW_ID, INSERT, DELETE, KEPT -> ids.accept(op);
            case WRONG -> report(new Violation(Rule.WRONG_ANSWER, op + "; see the worker's log"));
            case QUERY -> {}
            default -> begin(op);
        }
    }

    private void begin(Operation op) {
        KeyState state = states.computeIfAbsent(op.subject(), subject -> new HashMap<>())
                .computeIfAbsent(op.key(), key -> new KeyState());
        long due = state.committedAt(op.start() - boundNanos);
        audited |= op.kind() == Kind.STORED;
        if (op.isWrite()) {
            state.beginWrite(op);
        }
        if (op.outcome() != Outcome.DONE) {
            return;
        }
        if (op.isWrite()) {
            open.add(new Open(op, state, state.committed() + 1, lossOf(op)));
        } else if (op.kind() == Kind.STORED || op.subject() == Subject.COUNTER) {
            open.add(new Open(op, state, state.committed(), Rule.LOST_WRITE));
        } else {
            long own = state.writtenBy(op.worker());
            open.add(new Open(op, state, Math.max(own, due), own > due ? Rule.OWN_WRITE_UNREAD : Rule.STALE_READ));
            if (op.kind() != Kind.MISSED) {
                oldestRead = Math.max(oldestRead, state.age(op.value(), op.start()));
            }
        }
    }

    private void endUntil(long time) {
        while (!open.isEmpty() && open.peek().op().end() < time) {
            end(open.remove());
        }
    }

    private void end(Open call) {
        Operation op = call.op();
        KeyState state = call.state();
        if (op.kind() == Kind.MISSED) {
            if (call.least() == op.value() && state.ceiling() == op.value()) {
                report(call.rule(), op, "the row can have had no other number");
            }
        } else if (op.value() > state.ceiling()) {
            boolean shared = op.subject() == Subject.PRIZE && op.value() > 1;
            report(
                    shared ? Rule.UNIQUE_VALUE_SHARED : Rule.UNEXPLAINED_VALUE,
                    op,
                    "writes explain at most " + state.ceiling());
        } else if (op.value() < call.least()) {
            report(call.rule(), op, "it had to be at least " + call.least());
        } else if (op.isWrite() && !state.acknowledge(op)) {
            report(lossOf(op), op, "another write was acknowledged with the same number");
        } else {
            state.sight(op.value(), op.end());
        }
    }

    private static Rule lossOf(Operation write) {
        return write.subject() == Subject.PRIZE ? Rule.UNIQUE_VALUE_SHARED : Rule.LOST_WRITE;
    }

    private void report(Rule rule, Operation op, String why) {
        report(new Violation(rule, op + ", but " + why));
    }

    void report(Violation violation) {
        violations++;
        if (listed.size() < MAX_LISTED) {
            listed.add(violation);
        }
    }

    Report finish(int faults) {
        endUntil(Operation.NEVER);
        ids.finish(audited, this::report);
        return new Report(
                calls.getOrDefault(Outcome.DONE, 0L),
                calls.getOrDefault(Outcome.REFUSED, 0L),
                calls.getOrDefault(Outcome.UNKNOWN, 0L),
                faults,
                Duration.ofNanos(oldestRead),
                violations,
                List.copyOf(listed));
    }
}
