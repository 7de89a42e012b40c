package io.tieredstore.stream;

import io.tieredstore.annotation.DeviceStream;
import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.model.Attribute;
import io.tieredstore.model.Auditing;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.Conversions;
import io.tieredstore.model.Durations;
import io.tieredstore.model.EntityModel;
import io.tieredstore.model.Keys;
import io.tieredstore.model.Names;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.model.Storage;
import io.tieredstore.model.TableFamily;
import io.tieredstore.support.TieredConfigurationException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A message class with its annotation read and checked. */
public final class StreamEntity<T> {
    private static final Set<Class<?>> DEVICE_TYPES = Set.of(String.class, Long.class, long.class, UUID.class);
    private static final String DEFAULT_TYPE_FIELD = "type";

    private final EntityModel<T> model;
    private final Attribute device;
    private final Attribute time;
    private final @Nullable Attribute type;
    private final @Nullable Duration retention;
    private final TableFamily family;

    public StreamEntity(Class<T> messageClass, Conversions conversions) {
        String label = messageClass.getSimpleName();
        DeviceStream stream = messageClass.getAnnotation(DeviceStream.class);
        if (stream == null) {
            throw new TieredConfigurationException(
                    label + " has a StreamRepository but no @DeviceStream.",
                    "Annotate it, for example with @DeviceStream(device = \"device\", time = \"at\").");
        }
        if (stream.shards() < 1 || stream.shards() > ShardedEntity.MAX_SHARDS) {
            throw new TieredConfigurationException(
                    label + " has @DeviceStream(shards = " + stream.shards() + ").",
                    "Use 1 to " + ShardedEntity.MAX_SHARDS + ".");
        }
        this.model = new EntityModel<>(messageClass, conversions.except(stream.device(), stream.time(), stream.type()));
        Auditing.refuse(model, "@DeviceStream");
        if (!model.counters().isEmpty()) {
            throw new TieredConfigurationException(
                    model.counters().get(0).label() + " is a @Counter, but a stream's messages never change.",
                    "Keep it in an entity of its own.");
        }
        this.device = field(model, "device", stream.device(), DEVICE_TYPES::contains, "a String, a Long or a UUID");
        this.time = field(model, "time", stream.time(), Instant.class::equals, "an Instant");
        boolean untyped = stream.type().isEmpty()
                || (stream.type().equals(DEFAULT_TYPE_FIELD)
                        && model.attribute(DEFAULT_TYPE_FIELD).isEmpty());
        this.type = untyped
                ? null
                : field(model, "type", stream.type(), c -> c == String.class || c.isEnum(), "a String or an enum");
        this.retention = stream.retention().isEmpty()
                ? null
                : Durations.parse(stream.retention(), "The retention of " + label, "1m", "20000d")
                        .truncatedTo(ChronoUnit.SECONDS);
        List<ColumnDefinition> columns = columns(model, device, time);
        this.family = new TableFamily(
                Names.table(stream.name().isEmpty() ? Names.snakeCase(label) : stream.name(), label, "@DeviceStream"),
                stream.shards(),
                ShardPeriod.MONTH,
                columns.stream()
                        .limit(Message.KEY_COLUMNS)
                        .map(ColumnDefinition::name)
                        .toList(),
                columns);
    }

    private static Attribute field(
            EntityModel<?> model, String role, String name, Predicate<Class<?>> fits, String types) {
        return model.attribute(name)
                .filter(attribute -> fits.test(attribute.javaType()))
                .orElseThrow(() -> new TieredConfigurationException(
                        model.type().getSimpleName() + " has @DeviceStream(" + role + " = \"" + name
                                + "\"), but no such field that is " + types + ".",
                        "Name one of its fields, or change the field's type."));
    }

    private static List<ColumnDefinition> columns(EntityModel<?> model, Attribute device, Attribute time) {
        ColumnDefinition declared = device.column();
        String keyType = declared.storage() == Storage.TEXT ? "VARCHAR(" + Keys.MAX_LENGTH + ")" : declared.sqlType();
        var columns = new ArrayList<>(List.of(
                new ColumnDefinition(declared.name(), keyType, declared.storage(), null),
                time.column(),
                new ColumnDefinition("tiered_digest", "BINARY(16)", Storage.UUID_BYTES, null)));
        model.attributes().stream()
                .filter(a -> !a.equals(device) && !a.equals(time))
                .map(Attribute::column)
                .forEach(columns::add);
        return columns;
    }

    public String name() {
        return family.name();
    }

    public EntityModel<T> model() {
        return model;
    }

    Attribute device() {
        return device;
    }

    Attribute time() {
        return time;
    }

    @Nullable
    Attribute type() {
        return type;
    }

    /** Null for ever. */
    @Nullable
    Duration retention() {
        return retention;
    }

    public TableFamily family() {
        return family;
    }
}
