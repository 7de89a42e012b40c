package io.tieredstore.test;

import io.tieredstore.autoconfigure.TieredProperties.DatabaseProperties;
import io.tieredstore.autoconfigure.TieredProperties.EntityProperties;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** Where the application's properties put its entities, read before the test's servers take their place. */
record ProductionLayout(List<String> databases, Map<String, EntityProperties> entities) {
    private static final List<String> STAND_INS = List.of("(first)", "(second)");

    static ProductionLayout of(Environment environment) {
        Binder binder = Binder.get(environment);
        Map<String, EntityProperties> entities = binder.bind(
                        "tiered.entities", Bindable.mapOf(String.class, EntityProperties.class))
                .orElseGet(Map::of);
        var names =
                new TreeSet<>(binder.bind("tiered.databases", Bindable.mapOf(String.class, DatabaseProperties.class))
                        .orElseGet(Map::of)
                        .keySet());
        // Their URLs often come only with the deployment. Strictness is asked for because there will be several.
        return new ProductionLayout(names.size() > 1 ? List.copyOf(names) : STAND_INS, entities);
    }

    /** The databases of an entity's shards, as a list that repeats over them. */
    List<String> spreadOf(String entity) {
        List<String> given = keyOf(entity)
                .map(entities::get)
                .map(EntityProperties::databases)
                .orElse(List.of());
        return given.isEmpty() ? databases : given;
    }

    /** The entity's name as the properties spell it, if they have it. */
    Optional<String> keyOf(String entity) {
        return entities.keySet().stream()
                .filter(key -> ServerProperties.plain(key).equals(ServerProperties.plain(entity)))
                .findFirst();
    }
}
