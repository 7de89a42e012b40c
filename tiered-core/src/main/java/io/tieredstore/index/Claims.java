package io.tieredstore.index;

import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.SqlRunner;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.DuplicateKeyException;

/**
 * Enforces one {@code @Unique}, across servers and without a distributed transaction.
 *
 * <p>A writer writes its content row, commits a claim (value, id), checks all other claims of the value, and only then
 * commits its content. Of two rivals, at least one sees the other's claim. A claim counts only if a locking read shows
 * that its row holds the value, so one left by a crash blocks nobody. If the rival's row is still locked, the writer
 * withdraws, pauses at random and tries again.
 */
final class Claims {

    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final long MAX_PAUSE_MICROS = 100_000;

    private final IndexTables index;
    private final FamilyRows content;
    private final String label;

    Claims(IndexTables index, FamilyRows content, String label) {
        this.index = index;
        this.content = content;
        this.label = label;
    }

    /** {@code via} sees the caller's uncommitted content rows. */
    void claim(List<IndexRow> wanted, Function<Database, SqlRunner> via) {
        if (wanted.stream().map(IndexRow::owner).distinct().count() < wanted.size()) {
            throw duplicate();
        }
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        for (long pause = 2000; !tryToClaim(wanted, via); pause = Math.min(MAX_PAUSE_MICROS, 2 * pause)) {
            if (System.nanoTime() - deadline > 0) {
                throw new CannotAcquireLockException("Another transaction has been holding a row with the same " + label
                        + " for " + PATIENCE.toSeconds() + " s. Try again.");
            }
            Waits.pause(Duration.of(ThreadLocalRandom.current().nextLong(pause), ChronoUnit.MICROS));
        }
    }

    private boolean tryToClaim(List<IndexRow> wanted, Function<Database, SqlRunner> via) {
        Set<IndexRow> existing = claimsOf(wanted);
        if (!areFree(wanted, existing, via)) {
            return false;
        }
        // A claim that was there before may be what protects the committed row, so it is never withdrawn.
        List<IndexRow> fresh =
                wanted.stream().filter(claim -> !existing.contains(claim)).toList();
        if (fresh.isEmpty()) {
            return true;
        }
        index.change(List.of(), fresh);
        if (areFree(wanted, claimsOf(wanted), via)) {
            return true;
        }
        index.change(fresh, List.of());
        return false;
    }

    private Set<IndexRow> claimsOf(List<IndexRow> wanted) {
        return index.ofOwners(index.rows(), wanted.stream().map(IndexRow::owner).toList(), Database::work).stream()
                .map(IndexRow::new)
                .collect(Collectors.toSet());
    }

    /** False if that cannot be told yet. */
    private boolean areFree(List<IndexRow> wanted, Set<IndexRow> claims, Function<Database, SqlRunner> via) {
        var rivals = new HashSet<>(claims);
        wanted.forEach(rivals::remove);
        try {
            var rows =
                    content.find(rivals.stream().map(IndexRow::id).distinct().toList(), via, Database::shareLockOrFail);
            if (rows.values().stream().map(IndexRow::of).anyMatch(rivals::contains)) {
                throw duplicate();
            }
            return true;
        } catch (CannotAcquireLockException e) {
            return false;
        }
    }

    private DuplicateKeyException duplicate() {
        return new DuplicateKeyException(label + " is @Unique, and another row has this value. Choose another.");
    }
}
