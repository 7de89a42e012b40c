package io.tieredstore.counter;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The changes to one entity's counters that wait for a transaction's commit. */
final class PendingChanges {

    private final Map<Object, List<Change>> byKey = new LinkedHashMap<>();

    /** Returns how to take them back, which must happen last first. */
    Runnable add(List<Change> changes) {
        changes.forEach(change ->
                byKey.computeIfAbsent(change.key(), key -> new ArrayList<>()).add(change));
        return () -> changes.forEach(change -> {
            List<Change> ofKey = requireNonNull(byKey.get(change.key()));
            ofKey.remove(ofKey.size() - 1);
        });
    }

    Counts applyTo(Object key, Counts committed) {
        Counts counts = committed;
        for (Change change : byKey.getOrDefault(key, List.of())) {
            counts = Objects.requireNonNullElse(change.applyTo(counts), counts);
        }
        return counts;
    }

    /** As few batches as keep each key's changes in order: within a batch, only those that commute. */
    List<List<Change>> inBatches() {
        var batches = new ArrayList<List<Change>>();
        for (List<Change> ofKey : byKey.values()) {
            int batch = 0;
            for (int i = 0; i < ofKey.size(); i++) {
                batch += i > 0 && !commute(ofKey.get(i - 1), ofKey.get(i)) ? 1 : 0;
                if (batch == batches.size()) {
                    batches.add(new ArrayList<>());
                }
                batches.get(batch).add(ofKey.get(i));
            }
        }
        return batches;
    }

    private static boolean commute(Change a, Change b) {
        return a.kind() == b.kind()
                && (a.kind() == Change.Kind.ADD || a.kind() == Change.Kind.SUBTRACT_TO_ZERO)
                && Long.signum(a.amount()) == Long.signum(b.amount());
    }
}
