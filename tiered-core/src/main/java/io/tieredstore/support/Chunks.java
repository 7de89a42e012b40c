package io.tieredstore.support;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Cuts lists and streams into parts of bounded size. */
public final class Chunks {

    private Chunks() {}

    public static <T> List<List<T>> of(List<T> items, int size) {
        var chunks = new ArrayList<List<T>>(items.size() / size + 1);
        for (int from = 0; from < items.size(); from += size) {
            chunks.add(items.subList(from, Math.min(items.size(), from + size)));
        }
        return chunks;
    }

    /** Parts that weigh {@code most} at most. An item that is heavier than that is a part by itself. */
    public static <T> List<List<T>> byWeight(List<T> items, ToLongFunction<T> weight, long most) {
        var chunks = new ArrayList<List<T>>();
        int from = 0;
        long sum = 0;
        for (int i = 0; i < items.size(); i++) {
            long next = weight.applyAsLong(items.get(i));
            if (i > from && sum + next > most) {
                chunks.add(items.subList(from, i));
                from = i;
                sum = 0;
            }
            sum += next;
        }
        if (from < items.size()) {
            chunks.add(items.subList(from, items.size()));
        }
        return chunks;
    }

    /** Reads no further than the list that is asked for. */
    public static <T> Stream<List<T>> of(Stream<T> items, int size) {
        Iterator<T> rest = items.iterator();
        return Stream.<List<T>>generate(() -> {
                    var chunk = new ArrayList<T>();
                    while (chunk.size() < size && rest.hasNext()) {
                        chunk.add(rest.next());
                    }
                    return chunk;
                })
                .takeWhile(chunk -> !chunk.isEmpty());
    }

    /** Hands the stream to the action in lists of bounded size, and returns how many items it had. */
    public static <T> long forEach(Stream<T> items, int size, Consumer<List<T>> action) {
        long count = 0;
        for (Iterator<List<T>> chunks = of(items, size).iterator(); chunks.hasNext(); ) {
            List<T> chunk = chunks.next();
            action.accept(chunk);
            count += chunk.size();
        }
        return count;
    }
}
