package io.tieredstore.autoconfigure;

import io.tieredstore.catalog.DdlMode;
import io.tieredstore.ops.OperationSettings;
import io.tieredstore.ops.schema.DeclaredTables;
import io.tieredstore.support.TieredConfigurationException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.StringUtils;

/**
 * The {@code tiered.*} properties for operations.
 *
 * @param ddl Whether the library makes and changes tables, or only validates them and exports the SQL.
 * @param ddlFolder Where a start that finds tables missing writes their SQL. By default a temporary folder.
 * @param backupFolder Where backups are written and read. It should be the same storage on every instance that has it.
 * @param archive Where each entity's old periods go, by its name.
 */
@ConfigurationProperties("tiered")
public record OperationProperties(
        @DefaultValue("auto") DdlMode ddl,
        @Nullable String ddlFolder,
        @Nullable String backupFolder,
        @DefaultValue Map<String, ArchiveProperties> archive) {

    /**
     * One entity's archiving.
     *
     * @param after How long after its end a period is moved.
     * @param to Database that it is moved to.
     */
    public record ArchiveProperties(
            @Nullable Duration after, @Nullable String to) {}

    OperationSettings settings(Supplier<List<DeclaredTables>> declared) {
        var archiving = new TreeMap<String, OperationSettings.Archiving>();
        archive.forEach((entity, policy) -> {
            if (policy.to() == null || policy.after() == null || policy.after().compareTo(Duration.ofDays(1)) < 0) {
                throw new TieredConfigurationException(
                        "tiered.archive." + entity + " is incomplete.",
                        "Set its 'to' to a database, and its 'after' to a day or more, such as 180d.");
            }
            archiving.put(entity, new OperationSettings.Archiving(policy.after(), policy.to()));
        });
        return new OperationSettings(ddl, path(ddlFolder), declared, path(backupFolder), archiving);
    }

    private static @Nullable Path path(@Nullable String folder) {
        return StringUtils.hasText(folder) ? Path.of(folder).toAbsolutePath() : null;
    }
}
