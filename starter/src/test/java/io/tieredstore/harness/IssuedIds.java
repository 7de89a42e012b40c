package io.tieredstore.harness;

import io.tieredstore.harness.Operation.Outcome;
import io.tieredstore.harness.Violation.Rule;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Checks that no id is issued twice, and that MySQL ends with just the new posts that it should have. */
final class IssuedIds {
    private final LongStream.Builder issued = LongStream.builder();
    private final LongStream.Builder inserted = LongStream.builder();
    private final LongStream.Builder perhapsDeleted = LongStream.builder();
    private final LongStream.Builder deleted = LongStream.builder();
    private final LongStream.Builder kept = LongStream.builder();

    private long unknownInserts;

    void accept(Operation op) {
        unknownInserts += op.kind() == Operation.Kind.INSERT && op.outcome() == Outcome.UNKNOWN ? 1 : 0;
        if (op.kind() == Operation.Kind.DELETE) {
            perhapsDeleted.add(op.value());
        }
        if (op.outcome() == Outcome.DONE) {
            switch (op.kind()) {
                case NEW_ID -> issued.add(op.value());
                case INSERT -> {
                    issued.add(op.value());
                    inserted.add(op.value());
                }
                case DELETE -> deleted.add(op.value());
                case KEPT -> kept.add(op.value());
                default -> throw new IllegalArgumentException(op.toString());
            }
        }
    }

    /** {@code audited} says that the history lists what MySQL holds at its end. */
    void finish(boolean audited, Consumer<Violation> found) {
        long[] all = sorted(issued);
        IntStream.range(1, all.length)
                .filter(i -> all[i] == all[i - 1])
                .forEach(i -> found.accept(new Violation(Rule.REPEATED_ID, "id " + all[i])));
        if (audited) {
            long[] present = sorted(kept);
            long[] mayBeGone = sorted(perhapsDeleted);
            long[] acknowledged = sorted(inserted);
            long unasked =
                    Arrays.stream(present).filter(id -> !has(acknowledged, id)).count();
            if (unasked > unknownInserts) {
                found.accept(new Violation(
                        Rule.UNEXPLAINED_VALUE,
                        unasked + " posts are stored that " + unknownInserts + " failed inserts cannot explain"));
            }
            Arrays.stream(acknowledged)
                    .filter(id -> !has(present, id) && !has(mayBeGone, id))
                    .forEach(id -> found.accept(new Violation(Rule.LOST_WRITE, "inserted post " + id + " is gone")));
            deleted.build()
                    .filter(id -> has(present, id))
                    .forEach(id -> found.accept(new Violation(Rule.LOST_WRITE, "deleted post " + id + " is back")));
        }
    }

    private static long[] sorted(LongStream.Builder ids) {
        return ids.build().sorted().toArray();
    }

    private static boolean has(long[] sorted, long id) {
        return Arrays.binarySearch(sorted, id) >= 0;
    }
}
