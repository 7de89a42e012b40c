package io.tieredstore.repository.internal;

import io.tieredstore.repository.StreamRepository;
import io.tieredstore.stream.StreamStore;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** The methods that every {@link StreamRepository} has. */
final class SimpleStreamRepository<T> implements StreamRepository<T> {
    private final StreamStore<T> store;

    SimpleStreamRepository(StreamStore<T> store) {
        this.store = store;
    }

    @Override
    public void append(T message) {
        store.append(message);
    }

    @Override
    public long appendAll(Iterable<? extends T> messages) {
        return store.appendAll(messages.iterator());
    }

    @Override
    public long appendAll(Stream<? extends T> messages) {
        return store.appendAll(messages.iterator());
    }

    @Override
    public List<T> latest(Object device, int count) {
        return store.latest(device, null, count);
    }

    @Override
    public List<T> latest(Object device, Object type, int count) {
        return store.latest(device, type, count);
    }

    @Override
    public Stream<T> range(Object device, Instant from, Instant toExclusive) {
        return store.range(device, null, from, toExclusive);
    }

    @Override
    public Stream<T> range(Object device, Object type, Instant from, Instant toExclusive) {
        return store.range(device, type, from, toExclusive);
    }

    @Override
    public long moveToHBase() {
        return store.moveToHBase();
    }
}
