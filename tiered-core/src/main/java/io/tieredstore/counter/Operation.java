package io.tieredstore.counter;

import io.tieredstore.redis.ScriptFailure;

/** A change on its way to Redis, and what came of it. */
final class Operation {

    enum Outcome {
        DONE,
        OVERFLOW,
        /** The sum of the changes that it was merged with overflowed, and none was made. */
        SEND_ALONE,
        FAILED
    }

    private static final ScriptFailure UNSENT =
            new ScriptFailure("An earlier part of the batch failed.", false, false, null);

    final Change change;
    Outcome outcome = Outcome.FAILED;
    ScriptFailure failure = UNSENT;
    Counts before = Counts.ABSENT;
    Counts after = Counts.ABSENT;

    Operation(Change change) {
        this.change = change;
    }

    void settle(Counts found) {
        Counts changed = change.applyTo(found);
        outcome = changed == null ? Outcome.OVERFLOW : Outcome.DONE;
        before = found;
        after = changed == null ? found : changed;
    }

    Operation fail(ScriptFailure cause) {
        outcome = Outcome.FAILED;
        failure = cause;
        return this;
    }

    boolean isUnknown() {
        return outcome == Outcome.FAILED && failure.mayHaveRun() && change.kind() != Change.Kind.READ;
    }
}
