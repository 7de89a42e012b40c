package io.tieredstore.counter;

import io.tieredstore.redis.ScriptFailure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;

/**
 * Concurrent operations that Redis sees as one: reads of a key, or changes of a counter in one direction. Each caller's
 * own result follows from what the step found.
 */
final class Step {

    // So many of these fit in a long that their sum needs no check.
    private static final long MAX_MERGED = Integer.MAX_VALUE;

    private final List<Operation> operations = new ArrayList<>(1);
    private final Change first;
    private long sum;

    private Step(Change first) {
        this.first = first;
    }

    /** The steps for concurrent requests, those that write first. */
    static List<Step> merge(List<Operation> operations) {
        var writes = new ArrayList<Step>();
        var reads = new ArrayList<Step>();
        var open = new HashMap<Change, Step>();
        for (Operation operation : operations) {
            Change change = operation.change;
            Change direction = canMerge(operation)
                    ? new Change(change.kind(), change.key(), change.slot(), Long.signum(change.amount()))
                    : null;
            Step step = direction == null ? null : open.get(direction);
            if (step == null) {
                step = new Step(change);
                (step.writes() ? writes : reads).add(step);
                if (direction != null) {
                    open.put(direction, step);
                }
            }
            step.operations.add(operation);
            step.sum += change.amount();
        }
        writes.addAll(reads);
        return writes;
    }

    private static boolean canMerge(Operation operation) {
        long amount = operation.change.amount();
        return switch (operation.change.kind()) {
            case READ -> true;
            case ADD, SUBTRACT_TO_ZERO ->
                operation.outcome != Operation.Outcome.SEND_ALONE && amount >= -MAX_MERGED && amount <= MAX_MERGED;
            default -> false;
        };
    }

    Object key() {
        return first.key();
    }

    boolean writes() {
        return first.kind() != Change.Kind.READ;
    }

    Change change() {
        return operations.size() == 1 ? first : new Change(first.kind(), first.key(), first.slot(), sum);
    }

    /** Returns the counts that the step left. */
    Counts settle(Counts found) {
        if (operations.size() > 1 && change().applyTo(found) == null) {
            operations.forEach(operation -> operation.outcome = Operation.Outcome.SEND_ALONE);
            return found;
        }
        Counts counts = found;
        for (Operation operation : operations) {
            operation.settle(counts);
            counts = operation.after;
        }
        return counts;
    }

    void fail(ScriptFailure failure) {
        operations.forEach(operation -> operation.fail(failure));
    }
}
