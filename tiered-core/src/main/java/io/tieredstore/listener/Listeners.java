package io.tieredstore.listener;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Looks at and steers listeners and flows, by name. It works on any instance, whichever one is delivering. */
public interface Listeners {

    /**
     * A listener as the catalog last heard of it, about a second ago.
     *
     * @param running whether some instance is delivering to it
     * @param backfilling whether a backfill is asked for or under way, which has finished {@code tablesDone} of {@code tables}
     * @param lag the age of the last change that it has had, on the server where that is oldest. Zero below 3 s.
     * @param lastError why a call to it or its reading of the binlog last failed, however long ago, or null
     */
    record Status(
            boolean running,
            long parked,
            boolean backfilling,
            int tablesDone,
            int tables,
            Duration lag,
            @Nullable String lastError,
            @Nullable Instant lastErrorAt) {}

    Set<String> names();

    Status status(String name);

    /** Its oldest parked changes, at most 1000. */
    List<ParkedChange> parked(String name, int limit);

    /** Has each parked change delivered again, in the background. One that fails again stays parked. */
    void replay(String name);

    /** Has all existing rows delivered, in the background. */
    void backfill(String name);

    /** Removes the parked changes of one key, or of gaps if it is null, so that its later ones are delivered. Returns how many. */
    int discard(String name, @Nullable Object key);
}
