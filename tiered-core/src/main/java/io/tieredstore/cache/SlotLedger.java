package io.tieredstore.cache;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.springframework.dao.TransientDataAccessResourceException;

/** A tier's {@link SlotMap} in the catalog, where Databus leaders change it and all instances read it. */
final class SlotLedger {

    private static final int ATTEMPTS = 10;
    private static final Duration LOCK_LIMIT = Duration.ofSeconds(5);

    private final Catalog catalog;
    private final String setting;
    private final int slots;
    private final ReentrantLock lock = new ReentrantLock();
    private volatile SlotMap map;
    private String stored = "";

    SlotLedger(Catalog catalog, String tier, int slots) {
        this.catalog = catalog;
        this.setting = "slots:" + tier;
        this.slots = slots;
        this.map = SlotMap.empty(slots, 0);
    }

    /** The map as last read. */
    SlotMap map() {
        return map;
    }

    SlotMap refresh() {
        return locked(this::read);
    }

    /** Lets {@code edit} change the holders, and records the result if it differs. */
    SlotMap change(Consumer<long[]> edit) {
        return locked(() -> {
            for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
                long[] holders = read().holders();
                edit.accept(holders);
                if (Arrays.equals(holders, map.holders())) {
                    return map;
                }
                String next = map.with(holders, System.currentTimeMillis()).encode();
                if (stored.isEmpty()
                        ? catalog.settings().getOrPut(setting, next).equals(next)
                        : catalog.settings().replace(setting, stored, next)) {
                    return adopt(next);
                }
            }
            throw new TransientDataAccessResourceException("Other instances keep changing '" + setting + "'.");
        });
    }

    private SlotMap read() {
        return adopt(catalog.settings().get(setting).orElse(""));
    }

    private SlotMap adopt(String text) {
        if (!text.equals(stored)) {
            map = text.isEmpty() ? SlotMap.empty(slots, 0) : SlotMap.decode(text, slots);
            stored = text;
        }
        return map;
    }

    private SlotMap locked(Supplier<SlotMap> work) {
        Waits.lock(lock, LOCK_LIMIT, "reading '" + setting + "'");
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }
}
