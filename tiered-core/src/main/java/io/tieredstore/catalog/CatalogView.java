package io.tieredstore.catalog;

import io.tieredstore.model.Adoption;
import io.tieredstore.model.IndexModel;
import io.tieredstore.routing.TableName;
import io.tieredstore.sql.Table;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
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

    /** Some of {@link #withIndexes} in the order to change them in: the entity last, since it tells what is left to do. */
    public static List<FamilyRecord> entityLast(List<FamilyRecord> families) {
        var reversed = new ArrayList<>(families);
        Collections.reverse(reversed);
        return reversed;
    }

    /** The entity that has adopted this table, or had it before it got shards. */
    public Optional<String> adopterOf(Table table) {
        return adopters(adoption -> adoption.is(table.database().name(), table.name()))
                .findFirst();
    }

    /** The families that a table of this name may belong to, in whichever database it is. */
    List<String> familiesOf(String table) {
        return Stream.concat(
                        adopters(adoption -> adoption.table().equalsIgnoreCase(table)),
                        TableName.parse(table).map(TableName::family).filter(families::containsKey).stream())
                .toList();
    }

    private Stream<String> adopters(Predicate<Adoption> which) {
        return families.values().stream()
                .filter(stored -> stored.adoption() != null && which.test(stored.adoption()))
                .map(FamilyRecord::name);
    }
}
