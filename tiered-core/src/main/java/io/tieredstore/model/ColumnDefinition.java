package io.tieredstore.model;

import com.fasterxml.jackson.annotation.JsonIgnore;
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
        @Nullable String defaultValue) {

    /** The default of a version, and of no other column. */
    static final String FIRST_VERSION = "1";

    @JsonIgnore
    public boolean isVersion() {
        return FIRST_VERSION.equals(defaultValue);
    }
}
