package io.tieredstore.catalog;

import io.tieredstore.id.IdLedger;
import io.tieredstore.sql.Pool;
import io.tieredstore.sql.Sql;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.dao.TransientDataAccessResourceException;

/** Keeps id workers as leases whose state is their mark. */
public final class CatalogIdLedger implements IdLedger {

    private static final String PREFIX = "worker:";

    private final Pool pool;
    private final Leases leases;
    private final long lanesSkipped;

    public CatalogIdLedger(Catalog catalog) {
        this.pool = catalog.pool();
        this.leases = new Leases(catalog);
        this.lanesSkipped = catalog.layout().lanesSkipped();
    }

    @Override
    public Grant lease(int workers) {
        var marks = new TreeMap<Integer, Long>();
        IntStream.range(0, workers).forEach(worker -> marks.put(worker, 0L));
        for (Leases.Lease lease : leases.list(PREFIX)) {
            int worker = Integer.parseInt(lease.name().substring(PREFIX.length()));
            if (lease.held()) {
                marks.remove(worker);
            } else {
                marks.put(worker, mark(lease.state()));
            }
        }
        for (int worker :
                marks.keySet().stream().sorted(Comparator.comparing(marks::get)).toList()) {
            Optional<String> state = leases.acquire(PREFIX + worker, Duration.ofMinutes(1));
            if (state.isPresent()) {
                return new Grant(worker, mark(state.get()), promotedAt());
            }
        }
        throw new TransientDataAccessResourceException("All " + workers + " id workers are leased. A crashed instance's"
                + " is free after five minutes; a larger fleet needs more tiered.ids.worker-bits.");
    }

    private long promotedAt() {
        return pool.query(Sql.of("SELECT promoted_at FROM tiered_database"), row -> row.getLong(1))
                .get(0);
    }

    private static long mark(String state) {
        return state.isEmpty() ? 0 : Long.parseLong(state);
    }

    @Override
    public boolean extend(int worker, long mark, Duration lease) {
        return leases.renewInTime(PREFIX + worker, lease, Long.toString(mark));
    }

    @Override
    public void release(int worker, long mark) {
        leases.release(PREFIX + worker, Long.toString(mark));
    }

    @Override
    public Allotment allot(long day, int count) {
        return pool.atomically(transaction -> {
            transaction.execute(Sql.of(
                    "INSERT INTO tiered_id_allotment VALUES (?, ?, (SELECT term FROM tiered_database)) ON DUPLICATE KEY UPDATE allotted = allotted + ?",
                    day,
                    count,
                    count));
            return transaction
                    .query(
                            Sql.of(
                                    "SELECT allotted, first_term, term FROM tiered_id_allotment, tiered_database WHERE day = ?",
                                    day),
                            row -> new Allotment(row.getLong(1) - count, row.getLong(2), row.getLong(3)))
                    .get(0);
        });
    }

    /** How many backdated ids each day has given, or has skipped at failovers. */
    public Map<Long, Long> allotments() {
        return pool
                .query(
                        Sql.of(
                                "SELECT day, allotted + term * ? FROM tiered_id_allotment, tiered_database",
                                lanesSkipped),
                        row -> Map.entry(row.getLong(1), row.getLong(2)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    public void allotAtLeast(Map<Long, Long> allotments) {
        pool.execute(allotments.entrySet().stream()
                .map(day -> Sql.of(
                        "INSERT INTO tiered_id_allotment VALUES (?, ?, 0) ON DUPLICATE KEY UPDATE allotted = GREATEST(allotted, ?), first_term = 0",
                        day.getKey(),
                        day.getValue(),
                        day.getValue()))
                .toList());
    }
}
