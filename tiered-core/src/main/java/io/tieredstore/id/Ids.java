package io.tieredstore.id;

import io.tieredstore.support.Chore;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/** Issues and decodes ids. They are unique across instances, restarts and clock steps. */
public final class Ids implements AutoCloseable {

    /** How far ahead of this machine's clock an id may be, to allow for other machines' clocks. */
    private static final Duration MAX_AHEAD = Duration.ofDays(1);

    static final Duration LEDGER_PATIENCE = Duration.ofSeconds(10);

    private final IdLayout layout;
    private final InstantSource clock;
    private final WorkerSequence present;
    private final BackdatedSequence past;
    private final Chore renewal;

    public Ids(IdLayout layout, IdLedger ledger, InstantSource clock) {
        this.layout = layout;
        this.clock = clock;
        this.present = new WorkerSequence(layout, ledger, clock);
        this.past = new BackdatedSequence(layout, ledger);
        this.renewal = Chore.every(Duration.ofSeconds(30), "id-lease", present::renew);
    }

    public long newId(int flag) {
        return present.next(flag);
    }

    /** An id whose time is the given one, to the millisecond. */
    public long newIdAt(Instant time, int flag) {
        if (time.isBefore(layout.epoch()) || time.isAfter(clock.instant().plus(MAX_AHEAD))) {
            throw new InvalidDataAccessApiUsageException(
                    "No id can be issued for " + time + ". Give a time from " + layout.epoch() + " until now.");
        }
        return past.next(time.toEpochMilli(), flag);
    }

    public DecodedId decode(long id) {
        return layout.decode(id);
    }

    /** Whether this could be an id: it is not negative, nor far in the future. */
    public boolean isPlausible(long id) {
        return id >= 0 && layout.millisOf(id) <= clock.millis() + MAX_AHEAD.toMillis();
    }

    public IdLayout layout() {
        return layout;
    }

    @Override
    public void close() {
        renewal.close();
        present.release();
    }
}
