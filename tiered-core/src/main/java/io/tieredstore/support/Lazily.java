package io.tieredstore.support;

import java.util.Iterator;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** Stream operations that stay lazy under {@link Stream#iterator()}, where the JDK's buffer a whole inner stream. */
public final class Lazily {

    private Lazily() {}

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
