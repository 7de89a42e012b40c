package io.tieredstore.entity;

import io.tieredstore.counter.Counts;
import io.tieredstore.counter.EntityCounters;
import io.tieredstore.redis.DurableRedis;
import io.tieredstore.support.Chunks;
import io.tieredstore.support.Lazily;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** Joins the counters in Redis to an entity's rows in MySQL. */
final class RowCounters<T> {

    private static final Logger LOG = LoggerFactory.getLogger(RowCounters.class);

    private final EntityCounters<T> counters;

    RowCounters(EntityCounters<T> counters) {
        this.counters = counters;
    }

    EntityCounters<T> counters() {
        return counters;
    }

    Optional<T> fill(Optional<T> found) {
        return found.map(entity -> counters.fill(List.of(entity)).get(0));
    }

    Stream<T> fill(Stream<T> entities) {
        return Lazily.flatMap(
                Chunks.of(entities, DurableRedis.ITEMS_PER_SCRIPT), chunk -> counters.fill(chunk).stream());
    }

    /** The rows are written, so the call must return normally even if the counters cannot be read. */
    List<T> afterSave(List<T> saved, List<RowWrite> writes) {
        try {
            if (!writes.stream().allMatch(write -> write.keyIsNew)) {
                return counters.fill(saved);
            }
        } catch (DataAccessException e) {
            LOG.warn("Entities were saved, and are returned with zeros for their counters: {}", e.getMessage());
        }
        saved.replaceAll(entity -> counters.with(entity, Counts.ABSENT));
        return saved;
    }

    /** Deletes the counters of those rows that {@code deleteRows} gets rid of. */
    void deleteWith(List<RowWrite> writes, Runnable deleteRows) {
        try {
            deleteRows.run();
        } catch (PartialWriteException e) {
            try {
                deleteDone(writes);
            } catch (DataAccessException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
        deleteDone(writes);
    }

    private void deleteDone(List<RowWrite> writes) {
        counters.delete(
                writes.stream()
                        .filter(write -> write.done)
                        .map(write -> write.key)
                        .toList(),
                true);
    }
}
