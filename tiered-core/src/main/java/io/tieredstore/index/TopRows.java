package io.tieredstore.index;

import io.tieredstore.model.Keys;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Keeps the first rows in a query's order, of all that are offered. */
final class TopRows {

    private final int limit;
    private final Comparator<IndexRow> order;
    private final PriorityQueue<IndexRow> lastFirst;

    TopRows(int limit, boolean descending) {
        this.limit = limit;
        this.order = descending ? (a, b) -> Keys.compare(b.id(), a.id()) : (a, b) -> Keys.compare(a.id(), b.id());
        this.lastFirst = new PriorityQueue<>(order.reversed());
    }

    int limit() {
        return limit;
    }

    /** The row that a new one must come before, or null while there is room. */
    @Nullable
    IndexRow bar() {
        return lastFirst.size() < limit ? null : lastFirst.peek();
    }

    boolean wants(IndexRow row) {
        IndexRow bar = bar();
        return bar == null || order.compare(row, bar) < 0;
    }

    void offer(IndexRow row) {
        if (wants(row)) {
            if (lastFirst.size() == limit) {
                lastFirst.remove();
            }
            lastFirst.add(row);
        }
    }

    List<IndexRow> inOrder() {
        var rows = new ArrayList<>(lastFirst);
        rows.sort(order);
        return rows;
    }
}
