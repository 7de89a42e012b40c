package io.tieredstore.model;

import org.jspecify.annotations.Nullable;

/**
 * A column as the catalog records it.
 *
 * @param defaultValue what rows get when the writer does not know the column, as SQL
 */
public record ColumnDefinition(
        String name,
        String sqlType,
        Storage storage,
        @Nullable String defaultValue) {}
