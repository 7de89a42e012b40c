package io.tieredstore.id;

import io.tieredstore.support.TieredConfigurationException;
import java.time.Instant;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/**
 * The parts of an id, from the highest bit down: a zero, milliseconds since the epoch, flag, worker, sequence.
 *
 * @param epoch the time of id 0
 */
public record IdLayout(Instant epoch, int flagBits, int workerBits, int sequenceBits) {

    public static final IdLayout DEFAULT = new IdLayout(Instant.parse("2000-01-01T00:00:00Z"), 4, 8, 10);

    public IdLayout {
        if (flagBits < 0
                || workerBits < 4
                || workerBits > 12
                || sequenceBits < 6
                || flagBits + workerBits + sequenceBits > 23) {
            throw new TieredConfigurationException(
                    "The id layout has " + flagBits + " flag, " + workerBits + " worker and " + sequenceBits
                            + " sequence bits.",
                    "Under tiered.ids, give 4 to 12 worker-bits, at least 6 sequence-bits, and at most 23 bits in all.");
        }
    }

    /** The id's time, in milliseconds since 1970. */
    public long millisOf(long id) {
        return (id >> timeShift()) + epoch.toEpochMilli();
    }

    /** The lowest id that is not before this time, or {@link Long#MAX_VALUE} past the layout's last. */
    public long firstIdAt(Instant time) {
        if (time.isAfter(Instant.ofEpochMilli(millisOf(Long.MAX_VALUE)))) {
            return Long.MAX_VALUE;
        }
        return time.isAfter(epoch) ? compose(time.plusNanos(999_999).toEpochMilli(), 0, 0, 0) : 0;
    }

    DecodedId decode(long id) {
        if (id < 0) {
            throw new IllegalArgumentException(id + " is no id: ids are never negative.");
        }
        return new DecodedId(
                Instant.ofEpochMilli(millisOf(id)),
                (int) (id >> (workerBits + sequenceBits)) & maxFlag(),
                (int) (id >> sequenceBits) & ((1 << workerBits) - 1),
                (int) id & (sequences() - 1));
    }

    public int maxFlag() {
        return (1 << flagBits) - 1;
    }

    long compose(long millis, int flag, int worker, int sequence) {
        if (flag < 0 || flag > maxFlag()) {
            throw new IllegalArgumentException("The flag is " + flag + ". Use 0 to " + maxFlag() + ".");
        }
        if (millis < epoch.toEpochMilli() || millis > millisOf(Long.MAX_VALUE)) {
            throw new InvalidDataAccessApiUsageException("There is no id for " + Instant.ofEpochMilli(millis)
                    + ": ids cover " + epoch + " to " + Instant.ofEpochMilli(millisOf(Long.MAX_VALUE))
                    + ". A new store can set tiered.ids.epoch.");
        }
        return (millis - epoch.toEpochMilli()) << timeShift()
                | (long) flag << (workerBits + sequenceBits)
                | (long) worker << sequenceBits
                | sequence;
    }

    int sequences() {
        return 1 << sequenceBits;
    }

    /** Workers below this number are leased. The last sixteenth is reserved for backdated ids. */
    int leasedWorkers() {
        return (1 << workerBits) - reservedWorkers();
    }

    int reservedWorkers() {
        return 1 << (workerBits - 4);
    }

    /** How many lanes of backdated ids each day has. */
    long lanes() {
        return (long) reservedWorkers() * sequences();
    }

    /** How many of them are passed over at each failover of the catalog. */
    public long lanesSkipped() {
        return lanes() / 32;
    }

    private int timeShift() {
        return flagBits + workerBits + sequenceBits;
    }
}
