package io.tieredstore.listener;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.support.Hashes;
import java.util.Locale;
import java.util.UUID;

/** Asks, through the catalog, whichever instance has a listener to do something. Each request replaces the one before. */
record Requests(Catalog catalog, String listener) {

    enum Kind {
        BACKFILL,
        REPLAY
    }

    void make(Kind kind) {
        catalog.settings().put(setting(kind), UUID.randomUUID().toString());
    }

    void makeOnce(Kind kind) {
        catalog.settings().getOrPut(setting(kind), "first");
    }

    /** Asks for a backfill if the sink's definition is not the one that was noted last. */
    void noteDefinition(String definition) {
        String setting = "definition:" + listener;
        String hash = Long.toHexString(Hashes.of(definition));
        if (!catalog.settings().getOrPut(setting, hash).equals(hash)) {
            make(Kind.BACKFILL);
            catalog.settings().put(setting, hash);
        }
    }

    /** Differs from every earlier request's. Empty if none was ever made. */
    String latest(Kind kind) {
        return catalog.settings().get(setting(kind)).orElse("");
    }

    private String setting(Kind kind) {
        return kind.name().toLowerCase(Locale.ROOT) + ":" + listener;
    }
}
