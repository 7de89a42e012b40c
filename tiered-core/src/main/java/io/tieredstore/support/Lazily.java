package io.tieredstore.support;

import java.util.Iterator;
import java.util.List;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Stream operations that stay lazy under {@link Stream#iterator()}, where the JDK's buffer a whole inner stream. */
public final class Lazily {

    private static final int FIRST_PAGE_ROWS = 32;
    private static final int MAX_PAGE_ROWS = 2000;
    private static final long PAGE_BYTES = 8 << 20;

    /** Reads up to {@code limit} rows that follow {@code last}, or the first ones. */
    @FunctionalInterface
    public interface PageReader<R> {
        List<R> read(@Nullable R last, int limit);
    }

    private Lazily() {}

    /** Pages with up to {@code maxRows} rows in all, each read when it is needed. */
    public static <R> Stream<List<R>> pages(long maxRows, ToLongFunction<R> bytes, PageReader<R> reader) {
        var pages = new Spliterators.AbstractSpliterator<List<R>>(Long.MAX_VALUE, Spliterator.ORDERED) {
            private @Nullable R last;
            private long left = maxRows;
            private long pageRows = FIRST_PAGE_ROWS;

            @Override
            public boolean tryAdvance(Consumer<? super List<R>> action) {
                int limit = (int) Math.min(left, pageRows);
                List<R> page = limit == 0 ? List.of() : reader.read(last, limit);
                left = page.size() < limit ? 0 : left - limit;
                if (page.isEmpty()) {
                    return false;
                }
                last = page.get(page.size() - 1);
                // Pages are sized by bytes, so that wide rows cannot fill the heap.
                long rowBytes = 1 + page.stream().mapToLong(bytes).sum() / page.size();
                pageRows = Math.max(1, Math.min(Math.min(MAX_PAGE_ROWS, 4 * pageRows), PAGE_BYTES / rowBytes));
                action.accept(page);
                return true;
            }
        };
        return StreamSupport.stream(pages, false);
    }

    public static <A, B> Stream<B> flatMap(Stream<A> outer, Function<A, Stream<B>> inner) {
        Iterator<A> items = outer.iterator();
        var flattened = new Spliterators.AbstractSpliterator<B>(Long.MAX_VALUE, Spliterator.ORDERED) {
            private Spliterator<B> current = Spliterators.emptySpliterator();

            @Override
            public boolean tryAdvance(Consumer<? super B> action) {
                while (!current.tryAdvance(action)) {
                    if (!items.hasNext()) {
                        return false;
                    }
                    current = inner.apply(items.next()).spliterator();
                }
                return true;
            }
        };
        return StreamSupport.stream(flattened, false);
    }
}
