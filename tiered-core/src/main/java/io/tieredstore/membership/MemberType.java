package io.tieredstore.membership;

import io.tieredstore.annotation.Membership;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.Definitions;
import io.tieredstore.model.Attribute;
import io.tieredstore.model.Auditing;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.Conversions;
import io.tieredstore.model.Durations;
import io.tieredstore.model.EntityModel;
import io.tieredstore.model.Names;
import io.tieredstore.model.Storage;
import io.tieredstore.support.ByteWriter;
import io.tieredstore.support.TieredConfigurationException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A class with its {@code @Membership} read and checked. */
public final class MemberType<T> {

    private static final long MAX_EXPECTED = 100_000_000_000L;
    private static final double MIN_RATE = 1e-9;
    private static final double MAX_RATE = 0.5;

    private final EntityModel<T> model;
    private final Membership settings;
    private final String name;
    private final long windowMillis;
    private final List<Attribute> fields;

    public MemberType(Class<T> type, Conversions conversions) {
        String label = type.getSimpleName();
        this.settings = type.getAnnotation(Membership.class);
        if (settings == null) {
            throw new TieredConfigurationException(
                    label + " has a MembershipRepository but no @Membership.",
                    "Annotate it, for example with @Membership(expected = 1_000_000).");
        }
        if (settings.expected() < 1 || settings.expected() > MAX_EXPECTED) {
            throw new TieredConfigurationException(
                    label + " has @Membership(expected = " + settings.expected() + ").",
                    "Use 1 to " + MAX_EXPECTED + ".");
        }
        if (!(settings.falsePositiveRate() >= MIN_RATE && settings.falsePositiveRate() <= MAX_RATE)) {
            throw new TieredConfigurationException(
                    label + " has @Membership(falsePositiveRate = " + settings.falsePositiveRate() + ").",
                    "Use a fraction from 0.000000001 to 0.5, such as 0.01 for one in a hundred.");
        }
        this.windowMillis = settings.window().isEmpty()
                ? 0
                : Durations.parse(settings.window(), "The window of " + label, "1s", "36500d")
                        .toMillis();
        this.name = Names.stored(settings.name(), type, "@Membership");
        refuseJsonFields(type, conversions);
        this.model = new EntityModel<>(type, conversions);
        this.fields = model.attributes().stream()
                .sorted(Comparator.comparing(field -> field.column().name()))
                .toList();
        checkFields(label);
        Auditing.refuse(model, "@Membership");
    }

    private void checkFields(String label) {
        if (fields.isEmpty() || !model.counters().isEmpty()) {
            throw new TieredConfigurationException(
                    label + " has " + (model.counters().isEmpty() ? "no fields." : "a @Counter."),
                    "Give a @Membership class just the fields that tell its values apart.");
        }
    }

    // Equal sets or maps could be written differently, and a value that was added would not be found. This comes before
    // the model's own check, whose remedy is JSON.
    private static void refuseJsonFields(Class<?> type, Conversions conversions) {
        conversions.firstFieldWithoutColumnType(type).ifPresent(field -> {
            throw new TieredConfigurationException(
                    type.getSimpleName() + "." + field.getName() + " is a "
                            + field.getType().getSimpleName() + ", which a @Membership cannot hash.",
                    "Use numbers, strings, enums, booleans, UUID, byte[] or java.time types, or give its type a converter.");
        });
    }

    public String name() {
        return name;
    }

    public Class<T> type() {
        return model.type();
    }

    byte[] encode(T value) {
        @Nullable Object[] row = model.toRow(value);
        var out = new ByteWriter();
        for (Attribute field : fields) {
            Object stored = row[field.position()];
            out.writeByte(stored == null ? 0 : 1);
            if (stored != null) {
                field.column().storage().write(out, stored);
            }
        }
        return out.toBytes();
    }

    /** Records a new filter, or checks that the recorded one keeps this class's promises. */
    FilterLayout register(Catalog catalog) {
        List<String> shape = fields.stream().map(MemberType::describe).toList();
        String prefix = "tm:" + catalog.identity().id() + ":" + name;
        FilterLayout layout = Definitions.define(
                catalog,
                "membership:" + name,
                FilterLayout.class,
                FilterLayout.FORMAT,
                stored -> stored.orElseGet(() -> FilterLayout.plan(
                        prefix, shape, settings.expected(), settings.falsePositiveRate(), windowMillis)));
        if (!layout.fields().equals(shape)) {
            throw changed("the fields " + shape, layout.fields());
        }
        if (layout.windowMillis() != windowMillis) {
            throw changed("the window " + describe(windowMillis), describe(layout.windowMillis()));
        }
        if (layout.falsePositiveRate() > settings.falsePositiveRate()) {
            throw changed("the falsePositiveRate " + settings.falsePositiveRate(), layout.falsePositiveRate());
        }
        return layout;
    }

    // A decimal's scale changes its bytes, and a time's class what they mean.
    private static String describe(Attribute field) {
        ColumnDefinition column = field.column();
        // Two kinds of time can share a column type, and give other bytes for the same moment.
        String time = field.plainType().getPackageName().equals("java.time")
                ? " " + field.plainType().getSimpleName()
                : "";
        return column.name() + " " + (column.storage() == Storage.DECIMAL ? column.sqlType() : column.storage()) + time;
    }

    private static String describe(long windowMillis) {
        return windowMillis == 0 ? "none" : Duration.ofMillis(windowMillis).toString();
    }

    private TieredConfigurationException changed(String declared, Object stored) {
        return new TieredConfigurationException(
                type().getSimpleName() + " has " + declared + ", but the stored filter '" + name + "' has " + stored
                        + ".",
                "Restore that, or start an empty filter with another @Membership(name = ...).");
    }
}
