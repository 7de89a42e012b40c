package io.tieredstore.harness;

import io.tieredstore.harness.Operation.Kind;
import io.tieredstore.harness.Violation.Rule;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Keeps a run that did nothing from passing: enough calls must succeed, and after the faults some of every sort on every worker. */
final class Progress implements Consumer<Operation> {
    private record Sort(int worker, Kind kind, Subject subject) {}

    private final Set<Sort> awaited = new LinkedHashSet<>();
    private final long calmSince;
    private final long required;
    private long succeeded;

    Progress(int workers, long calmSince, long required, boolean plainSql) {
        this.calmSince = calmSince;
        this.required = required;
        for (int worker = 0; worker < workers; worker++) {
            await(
                    worker,
                    Kind.READ,
                    EnumSet.complementOf(EnumSet.of(Subject.VISITOR)).toArray(Subject[]::new));
            await(worker, Kind.MISSED, Subject.VISITOR);
            await(worker, Kind.FOUND, Subject.VISITOR);
            await(worker, Kind.WRITE, Subject.POST, Subject.CARD, Subject.ACCOUNT, Subject.NOTE, Subject.COUNTER);
            await(worker, Kind.FOUND, Subject.CARD, Subject.ACCOUNT);
            await(worker, Kind.NEW_ID, Subject.POST);
            await(worker, Kind.INSERT, Subject.POST);
            if (plainSql) {
                await(worker, Kind.SQL_WRITE, Subject.POST, Subject.NOTE);
            }
        }
    }

    private void await(int worker, Kind kind, Subject... subjects) {
        Stream.of(subjects).forEach(subject -> awaited.add(new Sort(worker, kind, subject)));
    }

    @Override
    public void accept(Operation op) {
        if (op.outcome() == Operation.Outcome.DONE) {
            succeeded += op.extra() ? 0 : 1;
            if (op.start() >= calmSince) {
                awaited.remove(new Sort(op.worker(), op.kind(), op.subject()));
            }
        }
    }

    List<Violation> shortfalls() {
        var shortfalls = new ArrayList<Violation>();
        if (succeeded < required) {
            shortfalls.add(new Violation(Rule.NO_PROGRESS, succeeded + " of " + required + " operations succeeded"));
        }
        if (!awaited.isEmpty()) {
            shortfalls.add(new Violation(Rule.NO_PROGRESS, "after the last fault none of these succeeded: " + awaited));
        }
        return shortfalls;
    }
}
