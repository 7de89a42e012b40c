package io.tieredstore.counter;

import java.util.ArrayList;
import java.util.List;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataIntegrityViolationException;

/** Turns operations that did not all succeed into the exception that says what happened. */
record Outcomes(String entity, CounterLayout layout) {

    /** {@code afterCommit} says that MySQL has changed already, so that the failure is partial in any case. */
    List<Operation> check(List<Operation> operations, boolean afterCommit) {
        for (Operation operation : operations) {
            if (operation.outcome != Operation.Outcome.DONE) {
                throw failure(operations, operation, afterCommit);
            }
        }
        return operations;
    }

    private DataAccessException failure(List<Operation> operations, Operation first, boolean afterCommit) {
        var changed = new ArrayList<Object>();
        var unknown = new ArrayList<Object>();
        var unchanged = new ArrayList<Object>();
        for (Operation operation : operations) {
            (operation.outcome == Operation.Outcome.DONE ? changed : operation.isUnknown() ? unknown : unchanged)
                    .add(operation.change.key());
        }
        boolean partial = first.change.kind() != Change.Kind.READ
                && operations.size() > 1
                && unchanged.size() < operations.size();
        if (!partial && !afterCommit) {
            return failure(first);
        }
        String context = afterCommit ? "MySQL has committed, and the counters did not all follow: " : "";
        return new PartialCounterUpdateException(context, changed, unknown, unchanged, failure(first));
    }

    private DataAccessException failure(Operation operation) {
        Change change = operation.change;
        if (operation.outcome == Operation.Outcome.OVERFLOW) {
            return new DataIntegrityViolationException("The counter " + entity + "."
                    + layout.slots().get(change.slot()) + " is " + operation.before.get(change.slot()) + ", and adding "
                    + change.amount() + " would overflow its 64 bits. It was not changed.");
        }
        if (operation.isUnknown()) {
            return new UnknownOutcomeException(
                    "The outcome is unknown: a counter of '" + entity + "' may or may not have been changed. "
                            + operation.failure.reason(),
                    operation.failure.cause());
        }
        return operation.failure.toException("The counters of '" + entity + "' "
                + (change.kind() == Change.Kind.READ ? "cannot be read" : "were not changed"));
    }
}
