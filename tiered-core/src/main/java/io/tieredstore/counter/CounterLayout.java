package io.tieredstore.counter;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.Definitions;
import io.tieredstore.model.Attribute;
import io.tieredstore.model.Storage;
import io.tieredstore.support.TieredConfigurationException;
import java.util.LinkedHashSet;
import java.util.List;

/**
 * The catalog's record of one entity's counters.
 *
 * @param prefix starts their keys in Redis
 * @param slots the counters' names, by their place in a record. Names are only ever appended.
 */
record CounterLayout(int format, String prefix, Storage keyType, List<String> slots) {

    static final int FORMAT = 1;
    static final int MAX_SLOTS = 64;

    static CounterLayout register(Catalog catalog, String entity, Attribute id, List<Attribute> counters) {
        var fresh = new CounterLayout(
                FORMAT,
                "tc:" + catalog.identity().id() + ":" + entity,
                id.column().storage(),
                List.of());
        return Definitions.define(
                catalog,
                "counters:" + entity,
                CounterLayout.class,
                FORMAT,
                stored -> stored.orElse(fresh).with(id, counters));
    }

    int slotOf(Attribute counter) {
        return slots.indexOf(counter.column().name());
    }

    private CounterLayout with(Attribute id, List<Attribute> counters) {
        if (id.column().storage() != keyType) {
            throw new TieredConfigurationException(
                    id.label() + " is a " + id.javaType().getSimpleName()
                            + ", but the stored counters have keys of another type (" + keyType + ").",
                    "Restore the type, or give the entity a new name and copy the counters.");
        }
        var names = new LinkedHashSet<>(slots);
        counters.forEach(counter -> names.add(counter.column().name()));
        if (names.size() > MAX_SLOTS) {
            throw new TieredConfigurationException(
                    "The entity of " + id.label() + " would have " + names.size()
                            + " counters, with those it once had.",
                    "Keep to " + MAX_SLOTS + ", and move the others to an entity of their own.");
        }
        return new CounterLayout(format, prefix, keyType, List.copyOf(names));
    }
}
