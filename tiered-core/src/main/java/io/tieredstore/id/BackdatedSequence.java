package io.tieredstore.id;

import io.tieredstore.support.Waits;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/**
 * Issues ids for the past under the reserved workers.
 *
 * <p>A lane is one pair of reserved worker and sequence, for one day. The ledger gives each lane to one instance, once.
 * The nth id for a millisecond takes the instance's nth lane, so an import costs about one write per day of history.
 *
 * <p>A failover may lose the ledger's last allotments, so each one skips a share of every day's lanes. They form a ring, and a
 * day is charged only for the failovers since its first import.
 */
final class BackdatedSequence {

    private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();
    private static final int MAX_REMEMBERED = 250_000;
    private static final int MAX_ALLOTMENT = 256;

    private final IdLayout layout;
    private final IdLedger ledger;
    private final ReentrantLock issuing = new ReentrantLock();
    private final Map<Long, List<Integer>> lanesByDay = new HashMap<>();
    private final Map<Long, Integer> issuedByMillis = new HashMap<>();

    BackdatedSequence(IdLayout layout, IdLedger ledger) {
        this.layout = layout;
        this.ledger = ledger;
    }

    long next(long millis, int flag) {
        Waits.lock(issuing, Ids.LEDGER_PATIENCE, "allotting ids");
        try {
            return issue(millis, flag);
        } finally {
            issuing.unlock();
        }
    }

    private long issue(long millis, int flag) {
        long base = layout.compose(millis, flag, layout.leasedWorkers(), 0);
        if (issuedByMillis.size() >= MAX_REMEMBERED) {
            // Lanes go with the memory of their use.
            issuedByMillis.clear();
            lanesByDay.clear();
        }
        long day = Math.floorDiv(millis, DAY_MILLIS);
        List<Integer> lanes = lanesByDay.computeIfAbsent(day, d -> new ArrayList<>());
        int issued = issuedByMillis.getOrDefault(millis, 0);
        if (issued == lanes.size()) {
            allot(day, lanes);
        }
        issuedByMillis.put(millis, issued + 1);
        return base + lanes.get(issued);
    }

    private void allot(long day, List<Integer> lanes) {
        int count = Math.min(Math.max(2, lanes.size()), MAX_ALLOTMENT);
        IdLedger.Allotment allotment = ledger.allot(day, count);
        long limit = layout.lanes();
        long skip = layout.lanesSkipped();
        long first = allotment.first() + skip * (allotment.term() - allotment.firstTerm());
        if (first >= limit) {
            throw new InvalidDataAccessApiUsageException("The backdated ids of " + LocalDate.ofEpochDay(day)
                    + " are used up, after about " + limit + " ids for one millisecond or as many separate imports."
                    + " Spread equal times over several milliseconds, on a neighbouring day.");
        }
        for (long lane = first; lane < Math.min(limit, first + count); lane++) {
            lanes.add((int) ((lane + skip * allotment.firstTerm()) % limit));
        }
    }
}
