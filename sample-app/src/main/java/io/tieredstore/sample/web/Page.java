package io.tieredstore.sample.web;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.data.domain.Window;

/** Part of a list. {@code next} is the cursor of the following page, or null on the last. */
public record Page<T>(List<T> items, @Nullable String next) {

    public static <E, T> Page<T> of(Window<E> window, Function<E, T> view, Function<T, String> cursor) {
        List<T> items = window.stream().map(view).toList();
        return new Page<>(items, window.hasNext() ? cursor.apply(items.get(items.size() - 1)) : null);
    }
}
