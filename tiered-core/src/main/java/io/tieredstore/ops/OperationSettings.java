package io.tieredstore.ops;

import io.tieredstore.catalog.DdlMode;
import io.tieredstore.ops.schema.DeclaredTables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the properties say about operations.
 *
 * @param ddlFolder where the missing DDL is written under {@link DdlMode#VALIDATE}, or null for a temporary one
 * @param declared the tables to validate
 * @param backupFolder null if this instance makes and restores no backups
 * @param archiving by entity
 */
public record OperationSettings(
        DdlMode ddl,
        @Nullable Path ddlFolder,
        Supplier<List<DeclaredTables>> declared,
        @Nullable Path backupFolder,
        Map<String, Archiving> archiving) {

    /** Periods that ended this long ago go to that database. */
    public record Archiving(Duration after, String to) {}
}
