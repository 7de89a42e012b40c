package io.tieredstore.support;

import java.util.ArrayList;
import java.util.List;

/** Cuts a list into views of bounded size. */
public final class Chunks {

    private Chunks() {}

    public static <T> List<List<T>> of(List<T> items, int size) {
        var chunks = new ArrayList<List<T>>(items.size() / size + 1);
        for (int from = 0; from < items.size(); from += size) {
            chunks.add(items.subList(from, Math.min(items.size(), from + size)));
        }
        return chunks;
    }
}
