package io.tieredstore.index;

import static java.util.Objects.requireNonNull;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.FamilyRecord;
import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.catalog.Leases;
import io.tieredstore.sql.Table;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import org.springframework.dao.CannotAcquireLockException;

/**
 * Passes over all rows of any index in the catalog that is new, or whose changes may have been missed. One instance in the
 * fleet does it under a lease, and another resumes at the table where it stopped.
 */
public final class IndexBuilder implements Runnable {

    /** How far a pass has come: the tables before {@code table} are done. It is the lease's state. */
    record Progress(String pass, int done, int total, String table) {

        static Optional<Progress> parse(String state) {
            String[] parts = state.split(" ", -1);
            return parts.length != 4
                    ? Optional.empty()
                    : Optional.of(
                            new Progress(parts[0], Integer.parseInt(parts[1]), Integer.parseInt(parts[2]), parts[3]));
        }

        String describe() {
            return done + " of " + total + " tables done";
        }

        @Override
        public String toString() {
            return pass + " " + done + " " + total + " " + table;
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(IndexBuilder.class);
    private static final Duration LEASE = Duration.ofSeconds(10);
    private static final Duration LOCKED_PAUSE = Duration.ofMillis(200);

    private final Catalog catalog;
    private final Leases leases;

    public IndexBuilder(Catalog catalog) {
        this.catalog = catalog;
        this.leases = new Leases(catalog);
    }

    @Override
    public void run() {
        var due = new LinkedHashMap<FamilyRecord, String>();
        for (FamilyRecord stored : catalog.refresh().families().values()) {
            if (stored.derivation() != null) {
                new IndexStatus(catalog, stored.family()).duePass().ifPresent(pass -> due.put(stored, pass));
            }
        }
        if (!due.isEmpty()) {
            // By then every Databus leader knows these indexes, and takes care of the rows that change behind the pass.
            Waits.pause(Catalog.MAX_VIEW_AGE.plusMillis(200));
        }
        due.forEach((stored, pass) -> {
            var status = new IndexStatus(catalog, stored.family());
            leases.acquire(status.lease(), LEASE).ifPresent(state -> build(stored, status, pass, state));
        });
    }

    private void build(FamilyRecord stored, IndexStatus status, String pass, String state) {
        String name = stored.family().name();
        if (status.duePass().filter(pass::equals).isPresent()) {
            var reconciler = new Reconciler(catalog, stored.family(), requireNonNull(stored.derivation()));
            // The content's rows show what is missing, and the index's what is left over.
            var steps = new ArrayList<Map.Entry<FamilyRows, Table>>();
            Stream.of(reconciler.content(), reconciler.index().rows())
                    .forEach(rows -> rows.tables().all().forEach(table -> steps.add(Map.entry(rows, table))));
            String resumeAt = Progress.parse(state)
                    .filter(earlier -> earlier.pass().equals(pass))
                    .map(Progress::table)
                    .orElse("");
            int first = Math.max(
                    0,
                    steps.stream().map(step -> step.getValue().name()).toList().indexOf(resumeAt));
            boolean mended = first > 0;
            boolean building = !status.isBuilt();
            LOG.atLevel(building ? Level.INFO : Level.DEBUG)
                    .log("Building index '{}' from {} tables", name, steps.size() - first);
            for (int i = first; i < steps.size(); i++) {
                var progress = new Progress(
                        pass, i, steps.size(), steps.get(i).getValue().name());
                mended |= passOver(
                        reconciler, steps.get(i).getKey(), steps.get(i).getValue(), () -> renew(status, progress));
                LOG.atLevel(building && i % 16 == 15 ? Level.INFO : Level.DEBUG)
                        .log("Index '{}': {}", name, progress.describe());
            }
            if (mended) {
                catalog.moveEpochs(List.of(name));
            }
            status.markDone(pass);
            LOG.atLevel(building || mended ? Level.INFO : Level.DEBUG).log("Index '{}' is complete", name);
        }
        leases.release(status.lease(), "");
    }

    private static boolean passOver(Reconciler reconciler, FamilyRows rows, Table table, Runnable renew) {
        boolean mended = false;
        for (Iterator<List<@Nullable Object[]>> pages =
                        rows.pages(table, table.database()::work).iterator();
                pages.hasNext(); ) {
            Map<Object, Set<Object>> suspects =
                    IndexRow.ownersById(pages.next().stream().map(IndexRow::of).filter(Objects::nonNull));
            for (Map<Object, Set<Object>> left = suspects; !left.isEmpty(); ) {
                renew.run();
                Reconciler.Outcome outcome = reconciler.reconcile(left);
                mended |= !outcome.owners().isEmpty();
                left = outcome.busy();
                Waits.pause(left.isEmpty() ? Duration.ZERO : LOCKED_PAUSE);
            }
        }
        return mended;
    }

    private void renew(IndexStatus status, Progress progress) {
        if (!leases.renew(status.lease(), LEASE, progress.toString())) {
            throw new CannotAcquireLockException("Another instance has taken over " + status.lease());
        }
    }
}
