package io.tieredstore.cache;

import static java.util.Objects.requireNonNull;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.support.Chore;
import io.tieredstore.support.Hashes;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * The shared tier on memcached. Each slot belongs to the listed server that scores highest for it (rendezvous hashing), so
 * a server that is added or removed moves only its own slots. A dead server's slots are not handed to the others.
 */
final class MemcachedTier extends SharedTier {

    static final int SLOTS = 1024;

    private static final Duration READ_LIST_EVERY = Duration.ofSeconds(1);

    private final Catalog catalog;
    private final String identityKey;
    private final Chore listReader;
    private final Map<String, MemcachedServer> servers = new HashMap<>();
    private final Object listLock = new Object();
    private List<String> addressBySlot = List.of();
    private volatile List<String> addresses = List.of();

    MemcachedTier(Catalog catalog, List<String> configured) {
        super(catalog, "memcached", SLOTS);
        this.catalog = catalog;
        this.identityKey = "t:" + catalog.identity().id() + ":#server";
        adopt(() -> MemcachedList.configure(catalog, configured));
        this.listReader =
                Chore.every(READ_LIST_EVERY, "memcached-list", () -> adopt(() -> MemcachedList.read(catalog)));
    }

    @Override
    int slotOf(byte[] key) {
        return slot(key);
    }

    static int slot(byte[] key) {
        return (int) Hashes.of(key) & (SLOTS - 1);
    }

    /** The address that each slot belongs to, or nothing without any. */
    static List<String> assign(List<String> addresses) {
        Map<String, Long> hashes = addresses.stream().collect(Collectors.toMap(address -> address, Hashes::of));
        return LongStream.range(0, SLOTS)
                .mapToObj(slot -> addresses.stream()
                        .max(Comparator.comparingLong(
                                address -> Hashes.of(requireNonNull(hashes.get(address)) + slot))))
                .flatMap(Optional::stream)
                .toList();
    }

    List<String> addresses() {
        return addresses;
    }

    void replaceAddresses(List<String> given) {
        adopt(() -> MemcachedList.replace(catalog, given));
    }

    // Read under the lock, so that an older list never follows a newer one.
    private void adopt(Supplier<List<String>> source) {
        synchronized (listLock) {
            List<String> list = source.get();
            if (!list.equals(addresses)) {
                switchTo(list).forEach(MemcachedServer::close);
            }
        }
    }

    /** Returns the servers that are no longer listed. */
    private synchronized List<MemcachedServer> switchTo(List<String> list) {
        var removed = new HashMap<>(servers);
        list.forEach(removed::remove);
        servers.keySet().retainAll(list);
        list.forEach(
                address -> servers.computeIfAbsent(address, a -> new MemcachedServer(a, identityKey, this::follow)));
        addressBySlot = assign(list);
        addresses = list;
        follow();
        return List.copyOf(removed.values());
    }

    private synchronized void follow() {
        place(slot -> addressBySlot.isEmpty()
                ? null
                : requireNonNull(servers.get(addressBySlot.get(slot))).node());
    }

    @Override
    public void close() {
        listReader.close();
        switchTo(List.of()).forEach(MemcachedServer::close);
    }

    @Override
    public String toString() {
        return "memcached";
    }
}
