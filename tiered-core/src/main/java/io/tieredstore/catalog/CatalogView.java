package io.tieredstore.catalog;

import io.tieredstore.model.IndexModel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The catalog's families at one moment.
 *
 * @param revision grows with every change to what is here
 * @param epochs cache entries stamped with less than their family's epoch are dead
 * @param switches how often each family's tables have been moved, dropped or replaced
 * @param modes of the entities that are degraded
 */
public record CatalogView(
        long revision,
        Map<String, FamilyRecord> families,
        Map<String, Long> epochs,
        Map<String, Long> switches,
        Map<String, EntityMode> modes) {

    /** An entity's family, then those of its indexes and their directories. Or an index's, then its directory's. */
    public List<FamilyRecord> withIndexes(String entity) {
        var names = new ArrayList<>(List.of(entity));
        new TreeMap<>(families).forEach((name, stored) -> {
            if (stored.derivation() != null
                    && (name.equals(entity) || stored.derivation().content().equals(entity))) {
                names.add(name);
                IndexModel.directoryOf(stored.family()).ifPresent(directory -> names.add(directory.name()));
            }
        });
        return names.stream()
                .distinct()
                .flatMap(name -> Stream.ofNullable(families.get(name)))
                .toList();
    }
}
