package io.tieredstore.catalog;

import java.util.List;

/**
 * Tables that were renamed out of service together, and can come back until they are purged.
 *
 * @param placement of a whole period, as it was. Empty for a table whose place another has taken.
 */
public record Dropped(
        long id, String family, int period, String reason, List<Rename> tables, int slots, List<String> placement) {

    public static Dropped replaced(long id, Placement from, String reason, Rename table) {
        return new Dropped(id, from.family(), from.period(), reason, List.of(table), 0, List.of());
    }

    public boolean wholePeriod() {
        return !placement.isEmpty();
    }
}
