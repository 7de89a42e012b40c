package io.tieredstore.ops.schema;

import io.tieredstore.model.IndexModel;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.model.TableFamily;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A family that this release is about to register.
 *
 * @param databases as the properties name them, or none
 * @param like the family whose databases it takes if none are named, or null for all
 */
public record DeclaredTables(
        TableFamily family,
        List<String> databases,
        @Nullable String like) {

    public static List<DeclaredTables> of(
            ShardedEntity<?> entity, List<String> databases, List<String> indexDatabases) {
        var all = new ArrayList<>(List.of(new DeclaredTables(entity.family(), databases, null)));
        for (IndexModel index : IndexModel.of(entity)) {
            Stream.concat(Stream.of(index.family()), IndexModel.directoryOf(index.family()).stream())
                    .forEach(family -> all.add(new DeclaredTables(family, indexDatabases, entity.name())));
        }
        return all;
    }
}
