package io.tieredstore.stream;

import io.tieredstore.annotation.CacheTier;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.DroppedTables;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.catalog.Gate;
import io.tieredstore.hbase.HBaseConnection;
import io.tieredstore.model.Attribute;
import io.tieredstore.model.CachePolicy;
import io.tieredstore.support.Meters;
import io.tieredstore.support.TieredConfigurationException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/** One stream, whichever store has it. */
public final class StreamStore<T> {
    private static final int MAX_LATEST = 10_000;

    private final FamilyTables tables;
    private final StreamRecord record;
    private final MessageMapper<T> mapper;
    private final RoutedMessages store;
    private final Executor executor;
    private final Gate gate;
    private final DroppedTables dropped;
    private final LongAdder appended = new LongAdder();

    /**
     * Records the stream in the catalog, or checks it against its record.
     *
     * @param databases where its shards go in MySQL, or none for all databases
     * @param kind null for wherever it is, and MySQL if it is new
     */
    public StreamStore(
            StreamEntity<T> entity,
            List<String> databases,
            @Nullable StoreKind kind,
            Catalog catalog,
            HBaseConnection hbase,
            Meters meters) {
        this.tables =
                catalog.register(entity.family(), databases, new CachePolicy(CacheTier.NONE, false, Duration.ZERO));
        this.record = new StreamRecord(catalog, entity.name());
        record.register(entity);
        Attribute type = entity.type();
        var format = new MessageFormat(
                tables.stored().family().columns(),
                type == null ? null : type.column().name());
        this.mapper = new MessageMapper<>(entity, format);
        this.store = new RoutedMessages(catalog, entity.name(), record, format, hbase);
        this.executor = catalog.databases().executor();
        this.gate = catalog.gate(entity.name());
        this.dropped = new DroppedTables(catalog);
        store.open(kind);
        meters.counter(
                "tiered.stream.appended",
                "Messages in appends that returned normally",
                appended,
                "entity",
                entity.name());
    }

    public void append(T given) {
        gate.admitWrite();
        store.append(mapper.toMessage(given, 0));
        appended.increment();
    }

    public long appendAll(Iterator<? extends T> messages) {
        gate.admitWrite();
        long stored = Pipeline.<T>write(messages, mapper::toMessage, store, executor);
        appended.add(stored);
        return stored;
    }

    /** Newest first. A null type is any. */
    public List<T> latest(Object device, @Nullable Object type, int count) {
        if (count < 0 || count > MAX_LATEST) {
            throw new InvalidDataAccessApiUsageException(
                    "latest() was asked for " + count + " messages. Ask for 0 to " + MAX_LATEST + ", or use range().");
        }
        return read(mapper.select(device, type, Instant.MIN, Instant.MAX, true, count))
                .toList();
    }

    /** Oldest first. A null type is any. */
    public Stream<T> range(Object device, @Nullable Object type, Instant from, Instant toExclusive) {
        return read(mapper.select(device, type, from, toExclusive, false, Long.MAX_VALUE));
    }

    private Stream<T> read(Optional<Selection> selection) {
        gate.admitRead();
        return selection.isEmpty()
                ? Stream.empty()
                : store.read(selection.get()).map(mapper::toEntity);
    }

    public boolean isInMySql() {
        return store.place().equals(StreamRecord.IN_MYSQL);
    }

    public long moveToHBase() {
        try {
            return store.moveToHBase();
        } catch (TieredConfigurationException e) {
            throw new InvalidDataAccessApiUsageException(e.getMessage(), e);
        }
    }

    /** Makes the coming month's tables in MySQL, and drops those of months that have expired. */
    public void maintain() {
        Instant now = Instant.now();
        if (!store.place().equals(StreamRecord.IN_HBASE)) {
            tables.createAhead(now.toEpochMilli());
        }
        Duration retention = record.retention();
        if (retention != null) {
            // A day's grace for readers that are under way, and for clocks that differ.
            tables.before(LocalDateTime.ofInstant(now.minus(retention), ZoneOffset.UTC)
                            .minusDays(1))
                    .forEach(month -> dropped.drop(tables.name(), month.period(), "past its retention"));
        }
    }
}
