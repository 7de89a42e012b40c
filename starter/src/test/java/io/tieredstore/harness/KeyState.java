package io.tieredstore.harness;

import io.tieredstore.harness.Operation.Kind;
import io.tieredstore.harness.Operation.Outcome;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/** The least and the most that one key's number can be, as a history is replayed. */
final class KeyState {
    private record Sighting(long time, long value) {}

    /** Each rise of {@link #committed} that is younger than the bound. */
    private final Deque<Sighting> recent = new ArrayDeque<>(2);

    private final Map<Integer, Long> writtenBy = new HashMap<>(4);
    private final BitSet acknowledged = new BitSet();
    private long committed;
    private long due;
    private long ceiling;

    /** The highest number that has been acknowledged or read. */
    long committed() {
        return committed;
    }

    /** The highest number that the writes begun so far can have made. */
    long ceiling() {
        return ceiling;
    }

    /** The highest number that this worker has had acknowledged by the library. */
    long writtenBy(int worker) {
        return writtenBy.getOrDefault(worker, 0L);
    }

    /** The highest number that was known to be committed at this time, which never goes back between calls. */
    long committedAt(long time) {
        while (!recent.isEmpty() && recent.peekFirst().time() <= time) {
            due = recent.removeFirst().value();
        }
        return due;
    }

    /** For how long a number that is within the bound has been known to be outdated. */
    long age(long value, long now) {
        if (value < committed) {
            for (Sighting sighting : recent) {
                if (sighting.value() > value) {
                    return now - sighting.time();
                }
            }
        }
        return 0;
    }

    void beginWrite(Operation write) {
        if (write.outcome() != Outcome.REFUSED) {
            ceiling = write.subject() == Subject.COUNTER ? ceiling + 1 : Math.max(ceiling, write.value());
        }
    }

    /** Returns false if another write has had the same number acknowledged. */
    boolean acknowledge(Operation write) {
        if (write.kind() == Kind.WRITE) {
            writtenBy.merge(write.worker(), write.value(), Math::max);
        }
        boolean first = !acknowledged.get((int) write.value());
        acknowledged.set((int) write.value());
        return first;
    }

    void sight(long value, long time) {
        if (value > committed) {
            committed = value;
            recent.addLast(new Sighting(time, value));
        }
    }
}
