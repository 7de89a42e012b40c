package io.tieredstore.repository;

import java.util.List;

/**
 * As a bean, stores fields of the application's own types in plain columns.
 *
 * @param converters Spring's converters with {@code @WritingConverter} and {@code @ReadingConverter}, one of each for a type, or
 *     pairs from Spring Data's {@code ConverterBuilder}
 */
public record TieredConversions(List<?> converters) {
    public TieredConversions {
        converters = List.copyOf(converters);
    }

    public static TieredConversions of(Object... converters) {
        return new TieredConversions(List.of(converters));
    }
}
