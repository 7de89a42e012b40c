package io.tieredstore.catalog;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A change of which tables serve one period. It is written down before it begins, so that anyone can finish it.
 *
 * @param decider if there is one, the switch takes place only if its author has made this rename, under a lock on that
 *     table.
 * @param placement the period's from now on, or empty if it is to have no tables
 * @param retires the tables that start their cooling-off
 * @param revives the id of dropped tables that come back, or 0
 */
public record Switch(
        String family,
        int period,
        @Nullable Rename decider,
        List<Rename> renames,
        int slots,
        List<String> placement,
        @Nullable Dropped retires,
        long revives,
        boolean sameRows) {

    public static Switch to(Placement next, @Nullable Rename decider, List<Rename> renames, @Nullable Dropped retires) {
        return new Switch(
                next.family(),
                next.period(),
                decider,
                renames,
                next.slots(),
                next.entries(),
                retires,
                0,
                decider != null);
    }
}
