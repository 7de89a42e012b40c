package io.tieredstore.repository;

import io.tieredstore.annotation.DeviceStream;
import io.tieredstore.stream.IncompleteAppendException;
import io.tieredstore.stream.InvalidMessageException;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.data.repository.NoRepositoryBean;
import org.springframework.data.repository.Repository;

/**
 * The messages of a {@link DeviceStream}. One that equals a stored message in every field is stored once, so sending
 * again after any failure is safe. Appends take no part in transactions.
 */
@NoRepositoryBean
public interface StreamRepository<T> extends Repository<T, Void> {
    /**
     * Returns once the message is stored. Calls on several threads share round trips.
     *
     * @throws InvalidMessageException if it cannot be stored
     */
    void append(T message);

    /**
     * Returns how many messages there were, once all are stored. Holds only a few batches at a time.
     *
     * @throws InvalidMessageException at the first that cannot be stored, once all before it are
     * @throws IncompleteAppendException if the store fails
     */
    long appendAll(Iterable<? extends T> messages);

    /** The same for a stream, which is not closed. */
    long appendAll(Stream<? extends T> messages);

    /** Up to {@code count} messages, at most 10,000, newest first. */
    List<T> latest(Object device, int count);

    /** The same, of one type. */
    List<T> latest(Object device, Object type, int count);

    /** Messages in time order, read a page at a time. The stream holds no connection, and need not be closed. */
    Stream<T> range(Object device, Instant from, Instant toExclusive);

    /** The same, of one type. */
    Stream<T> range(Object device, Object type, Instant from, Instant toExclusive);

    /**
     * Copies the stream from MySQL to HBase while all instances go on using it, and then switches them over. Returns
     * how many messages it copied. After a failure, call it again.
     */
    long moveToHBase();
}
