package io.tieredstore.stream;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where messages are kept. */
interface MessageStore {
    /** Returns once all are stored. Storing a message again changes nothing. */
    void write(List<Message> messages);

    /** Rows ordered by time, then digest, read as they are needed. */
    Stream<@Nullable Object[]> read(Selection selection);
}
