package io.tieredstore.binlog;

import static java.util.Objects.requireNonNull;

import io.debezium.connector.base.QueueProvider;
import io.debezium.pipeline.DataChangeEvent;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Consumer;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Takes the place of Debezium's queue, and passes each record straight to its reader. Debezium's own is polled, which
 * either delays changes or spins, and keeps its producer waiting for ever if it is full at shutdown. Public only for
 * Debezium's service loader.
 */
public final class RecordHandover implements QueueProvider<DataChangeEvent> {

    static final String NAME = "tiered";

    /** By the name of their engine, since Debezium passes on nothing but text. */
    static final ConcurrentMap<String, Consumer<SourceRecord>> READERS = new ConcurrentHashMap<>();

    private Consumer<SourceRecord> reader = record -> {};

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public void configure(Map<String, ?> properties) {
        reader = requireNonNull(READERS.get(properties.get("topic.prefix")), "The reader has been closed");
    }

    @Override
    public void enqueue(DataChangeEvent event) {
        reader.accept(event.getRecord());
    }

    @Override
    public @Nullable DataChangeEvent poll() {
        return null;
    }

    @Override
    public int size() {
        return 0;
    }
}
