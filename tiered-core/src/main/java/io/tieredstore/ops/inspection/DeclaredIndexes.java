package io.tieredstore.ops.inspection;

import io.tieredstore.catalog.Catalog;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Tells whether any running release still declares an index: each instance notes its own in the catalog, hourly. */
final class DeclaredIndexes {

    private static final String PREFIX = "declared-at:";
    private static final Duration NOTE_EVERY = Duration.ofHours(1);
    private static final Duration FORGOTTEN_AFTER = Duration.ofDays(1);

    private final Catalog catalog;
    private Instant noted = Instant.EPOCH;

    DeclaredIndexes(Catalog catalog) {
        this.catalog = catalog;
    }

    void noteIfDue() {
        Instant now = Instant.now();
        if (noted.plus(NOTE_EVERY).isBefore(now)) {
            catalog.declaredHere().stream()
                    .filter(tables -> tables.stored().derivation() != null)
                    .forEach(tables -> catalog.putSetting(PREFIX + tables.name(), now.toString()));
            noted = now;
        }
    }

    void check(Family index, Findings findings) {
        if (catalog.declaredHere().contains(catalog.tables(index.name()))) {
            return;
        }
        Instant last = Instant.parse(
                catalog.settingOrPut(PREFIX + index.name(), Instant.now().toString()));
        if (last.plus(FORGOTTEN_AFTER).isBefore(Instant.now())) {
            findings.info(
                    "index-undeclared",
                    index.name(),
                    "No instance has declared this index since " + last.truncatedTo(ChronoUnit.MINUTES)
                            + ", but the Databus still keeps its "
                            + Findings.number(index.tables().size()) + " tables.",
                    "Drop it once no release that uses it can come back.");
        }
    }
}
