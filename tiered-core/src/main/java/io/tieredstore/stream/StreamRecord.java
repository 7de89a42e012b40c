package io.tieredstore.stream;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.Definitions;
import io.tieredstore.model.Attribute;
import io.tieredstore.sql.Sql;
import io.tieredstore.support.TieredConfigurationException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the catalog knows of a stream besides its columns: its format, its retention and which store has it. */
final class StreamRecord {
    static final String IN_MYSQL = "mysql";
    static final String IN_HBASE = "hbase";
    private static final String MOVING = "moving ";

    record Layout(int format, String type, @Nullable Duration retention) {}

    private final Catalog catalog;
    private final String layoutSetting;
    private final String placeSetting;

    StreamRecord(Catalog catalog, String name) {
        this.catalog = catalog;
        this.layoutSetting = "stream." + name;
        this.placeSetting = layoutSetting + ".store";
    }

    /** Records the stream, or checks it against its record. The retention is that of the latest instance to start. */
    void register(StreamEntity<?> entity) {
        Attribute type = entity.type();
        var declared = new Layout(
                MessageFormat.VERSION, type == null ? "" : type.column().name(), entity.retention());
        define(stored -> {
            String storedType = stored.orElse(declared).type();
            if (!storedType.equals(declared.type())) {
                throw new TieredConfigurationException(
                        "'" + entity.name() + "' is stored with the type in column '" + storedType
                                + "', but the code says '" + declared.type() + "'.",
                        "Restore @DeviceStream(type = ...). To change it, declare the stream under a new name.");
            }
            return declared;
        });
    }

    @Nullable
    Duration retention() {
        return define(Optional::orElseThrow).retention();
    }

    private Layout define(Function<Optional<Layout>, Layout> merge) {
        return Definitions.define(catalog, layoutSetting, Layout.class, MessageFormat.VERSION, merge);
    }

    /** Where the stream is, which is {@code ifNew} if it has never started. */
    String placeOr(String ifNew) {
        return catalog.settings().getOrPut(placeSetting, ifNew);
    }

    boolean isNew() {
        return catalog.settings().get(placeSetting).isEmpty();
    }

    /** {@link #IN_MYSQL}, {@link #IN_HBASE}, or anything else during a move. */
    String place() {
        // Not the control pool: requests come here, and must not starve the leases.
        return catalog.identity()
                .home()
                .work()
                .queryOne(
                        Sql.of("SELECT value FROM tiered_setting WHERE name = ?", placeSetting),
                        row -> row.getString(1))
                .orElseThrow();
    }

    /** A condition for a query of the catalog. */
    Sql whileNotInHBase() {
        return Sql.of("(SELECT value FROM tiered_setting WHERE name = ?) <> ?", placeSetting, IN_HBASE);
    }

    /** Begins a move or joins the one that has begun, and returns the place that marks it. Empty if it is over. */
    Optional<String> beginMove() {
        String place = place();
        while (place.equals(IN_MYSQL)) {
            catalog.settings().replace(placeSetting, IN_MYSQL, MOVING + UUID.randomUUID());
            place = place();
        }
        return place.equals(IN_HBASE) ? Optional.empty() : Optional.of(place);
    }

    /** False, and no change, if another instance has ended this move. */
    boolean endMove(String move, String place) {
        return catalog.settings().replace(placeSetting, move, place);
    }
}
