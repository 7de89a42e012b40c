package io.tieredstore.cache;

import io.tieredstore.catalog.Catalog;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/** Shares the heap for local caches among the regions. The catalog can override the limit, and a full heap lowers it. */
public final class LocalBudget {

    private static final String SETTING = "local-cache-size";

    private final Catalog catalog;
    private final long configured;
    private final long heap = Runtime.getRuntime().maxMemory();
    private final HeapPressure pressure = new HeapPressure();
    private final List<LocalTier<?>> tiers = new ArrayList<>();
    private long limit;
    private double share = 1;

    LocalBudget(Catalog catalog, long configured) {
        this.catalog = catalog;
        this.configured = configured;
        this.limit = configured;
    }

    synchronized void add(LocalTier<?> tier) {
        tiers.add(tier);
        distribute();
    }

    public synchronized LocalCacheSize size() {
        return new LocalCacheSize(
                limit,
                (long) (limit * share),
                tiers.stream().mapToLong(LocalTier::bytes).sum());
    }

    /** For every instance. Null goes back to each one's own. */
    public void resize(@Nullable Long bytes) {
        if (bytes == null) {
            catalog.settings().remove(SETTING);
        } else if (bytes < 0 || bytes > heap / 2) {
            throw new InvalidDataAccessApiUsageException("The local caches cannot have " + bytes + " bytes. Use 0 to "
                    + heap / 2 + ", which is half the heap.");
        } else {
            catalog.settings().put(SETTING, bytes.toString());
        }
        readLimit();
    }

    void tick() {
        synchronized (this) {
            share = pressure.share();
            distribute();
        }
        readLimit();
    }

    private void readLimit() {
        long wanted = catalog.settings()
                .get(SETTING)
                .map(bytes -> Math.min(heap / 2, Long.parseLong(bytes)))
                .orElse(configured);
        synchronized (this) {
            if (limit != wanted) {
                limit = wanted;
                distribute();
            }
        }
    }

    private void distribute() {
        long[] shares = shares(
                (long) (limit * share),
                tiers.stream().mapToLong(LocalTier::bytes).toArray());
        IntStream.range(0, shares.length).forEach(i -> tiers.get(i).limitTo(shares[i]));
    }

    /** Each region may grow by half, and what the small ones do not need goes to the large ones, which share it equally. */
    static long[] shares(long budget, long[] used) {
        var shares = new long[used.length];
        long left = budget;
        int waiting = used.length;
        for (int region : IntStream.range(0, used.length)
                .boxed()
                .sorted(Comparator.comparingLong(i -> used[i]))
                .toList()) {
            long wanted = used[region] + used[region] / 2 + budget / 8 / used.length;
            shares[region] = Math.min(wanted, left / waiting--);
            left -= shares[region];
        }
        long spare = left;
        return Arrays.stream(shares).map(own -> own + spare / used.length).toArray();
    }
}
