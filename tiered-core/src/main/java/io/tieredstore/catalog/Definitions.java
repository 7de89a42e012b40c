package io.tieredstore.catalog;

import io.tieredstore.support.TieredConfigurationException;
import java.util.Optional;
import java.util.function.Function;
import tools.jackson.databind.json.JsonMapper;

/** The catalog's records of what is stored outside MySQL. Each is JSON, with a {@code format} that is checked first. */
public final class Definitions {

    private static final JsonMapper JSON = JsonMapper.builder().build();

    private Definitions() {}

    /**
     * Returns the record after {@code merge} has made it, extended it or left it alone. Instances that start together
     * take turns.
     *
     * @param format the latest that this release reads
     */
    public static <D> D define(
            Catalog catalog, String name, Class<D> type, int format, Function<Optional<D>, D> merge) {
        Optional<D> stored = read(catalog, name, type, format);
        if (stored.isPresent() && merge.apply(stored).equals(stored.get())) {
            return stored.get();
        }
        catalog.schemaLocks()
                .hold(
                        name,
                        () -> catalog.settings()
                                .put(name, JSON.writeValueAsString(merge.apply(read(catalog, name, type, format)))));
        return read(catalog, name, type, format).orElseThrow();
    }

    private static <D> Optional<D> read(Catalog catalog, String name, Class<D> type, int format) {
        return catalog.settings().get(name).map(json -> {
            int storedFormat = JSON.readTree(json).path("format").asInt();
            if (storedFormat > format) {
                throw new TieredConfigurationException(
                        "'" + name + "' has format " + storedFormat + ", and this release reads up to " + format + ".",
                        "Upgrade Tiered Store.");
            }
            return JSON.readValue(json, type);
        });
    }
}
