package io.tieredstore.model;

import io.tieredstore.annotation.Counters;
import io.tieredstore.support.TieredConfigurationException;
import java.util.Optional;

/** A class with a key, {@code @Counter} fields and no table. */
public record CounterEntity<T>(String name, EntityModel<T> model, Attribute id, boolean allowsFullScan) {

    /** Empty if the class is meant to have a table. */
    public static <T> Optional<CounterEntity<T>> of(Class<T> type) {
        if (ShardedEntity.isOne(type)) {
            return Optional.empty();
        }
        var model = new EntityModel<>(type);
        if (model.counters().isEmpty()) {
            return Optional.empty();
        }
        Attribute id = ShardedEntity.findId(model);
        for (Attribute attribute : model.attributes()) {
            if (!attribute.equals(id)) {
                throw new TieredConfigurationException(
                        attribute.label() + " is no counter, and " + type.getSimpleName() + " has no table for it.",
                        "Annotate the field with @Counter, or the class with @Sharded.");
            }
        }
        Counters settings = type.getAnnotation(Counters.class);
        return Optional.of(new CounterEntity<>(
                Names.stored(settings == null ? "" : settings.name(), type, "@Counters"),
                model,
                id,
                settings != null && settings.allowFullScan()));
    }
}
