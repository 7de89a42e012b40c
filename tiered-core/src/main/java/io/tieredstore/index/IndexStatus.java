package io.tieredstore.index;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.Leases;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.TableFamily;
import io.tieredstore.support.Hashes;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.dao.TransientDataAccessResourceException;

/** Whether an index is complete, and whether it is due for a pass over all rows. Kept in the catalog's settings. */
public final class IndexStatus {

    private static final long LOOK_EVERY_NANOS = Duration.ofMillis(500).toNanos();

    private final Catalog catalog;
    private final TableFamily family;
    private volatile boolean built;
    private volatile String progress = "about to start";
    private final AtomicLong nextLook = new AtomicLong(System.nanoTime());

    public IndexStatus(Catalog catalog, TableFamily family) {
        this.catalog = catalog;
        this.family = family;
    }

    /** Refuses, rather than let a query answer short. */
    void checkBuilt() {
        // One caller now and then asks the catalog, so that a busy query cannot flood it.
        long due = nextLook.get();
        if (!built
                && System.nanoTime() - due >= 0
                && nextLook.compareAndSet(due, System.nanoTime() + LOOK_EVERY_NANOS)
                && !isBuilt()) {
            progress = new Leases(catalog)
                    .find(lease()).stream()
                            .flatMap(lease -> IndexBuilder.Progress.parse(lease.state()).stream())
                            .map(IndexBuilder.Progress::describe)
                            .findFirst()
                            .orElse(progress);
        }
        if (!built) {
            throw new TransientDataAccessResourceException("The index '" + family.name()
                    + "' is being built from the existing rows (" + progress + "). Try again when it is done.");
        }
    }

    public boolean isBuilt() {
        built = built
                || catalog.settings()
                        .get("built:" + family.name())
                        .filter(stored -> List.of(stored.split(",", -1)).containsAll(columnNames()))
                        .isPresent();
        return built;
    }

    void markBuilt() {
        catalog.settings().put("built:" + family.name(), String.join(",", columnNames()));
        built = true;
    }

    /** Asks for a pass over all rows, because changes may have been missed. Queries go on meanwhile. */
    public void requestPass() {
        catalog.settings().put("pass-wanted:" + family.name(), UUID.randomUUID().toString());
    }

    /** Names the pass that is due, if one is. A new request or a new column makes it another. */
    Optional<String> duePass() {
        String wanted = Long.toHexString(
                Hashes.of(catalog.settings().get("pass-wanted:" + family.name()).orElse("") + columnNames()));
        return wanted.equals(
                        catalog.settings().get("pass-done:" + family.name()).orElse(""))
                ? Optional.empty()
                : Optional.of(wanted);
    }

    void markDone(String pass) {
        markBuilt();
        catalog.settings().put("pass-done:" + family.name(), pass);
    }

    String lease() {
        return "index:" + family.name();
    }

    private List<String> columnNames() {
        return family.columns().stream().map(ColumnDefinition::name).toList();
    }
}
