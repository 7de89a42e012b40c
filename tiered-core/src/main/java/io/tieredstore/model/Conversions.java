package io.tieredstore.model;

import io.tieredstore.support.TieredConfigurationException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.core.convert.ConversionFailedException;
import org.springframework.core.convert.support.GenericConversionService;
import org.springframework.data.convert.ConverterBuilder;
import org.springframework.data.convert.CustomConversions;
import org.springframework.data.convert.ReadingConverter;
import org.springframework.data.convert.WritingConverter;
import org.springframework.data.mapping.PersistentProperty;
import org.springframework.data.mapping.model.SimpleTypeHolder;
import org.springframework.util.ClassUtils;

/**
 * The application's converters, between its own types and the plain ones that have a column. Rows hold only plain values, so
 * MySQL, the caches and the binlog need know nothing of them.
 */
public final class Conversions {
    public static final Conversions NONE = of(List.of());

    private final CustomConversions registered;
    private final GenericConversionService service;
    private final Set<String> exemptFields;

    private Conversions(CustomConversions registered, GenericConversionService service, Set<String> exemptFields) {
        this.registered = registered;
        this.service = service;
        this.exemptFields = exemptFields;
    }

    public static Conversions of(List<?> converters) {
        converters.forEach(Conversions::checkDirection);
        var registered = new Registered(converters);
        var service = new GenericConversionService();
        registered.registerConvertersIn(service);
        return new Conversions(registered, service, Set.of());
    }

    // Spring Data would guess, and take one that reads an enum from an Integer for one that writes every Integer.
    private static void checkDirection(Object converter) {
        Class<?> type = converter.getClass();
        if (!(converter instanceof ConverterBuilder.ConverterAware)
                && type.isAnnotationPresent(ReadingConverter.class)
                        == type.isAnnotationPresent(WritingConverter.class)) {
            throw new TieredConfigurationException(
                    "The converter " + type.getName() + " does not say whether it reads or writes.",
                    "Make it a class with either @ReadingConverter or @WritingConverter, or build a pair with ConverterBuilder.");
        }
    }

    /** These conversions for all fields but the named ones. */
    public Conversions except(String... fields) {
        return new Conversions(registered, service, Set.copyOf(List.of(fields)));
    }

    /** The type in which a field is stored, or null if no converter writes it. */
    @Nullable
    Class<?> plainType(Class<?> owner, String field, Class<?> declared) {
        Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(declared);
        Class<?> plain = exemptFields.contains(field)
                ? null
                : registered.getCustomWriteTarget(type).orElse(null);
        if (plain == null) {
            return null;
        }
        String label = owner.getSimpleName() + "." + field;
        if (ValueTypes.simple(plain) == null) {
            throw new TieredConfigurationException(
                    label + " has a converter to " + plain.getSimpleName() + ", which no column holds.",
                    "Convert it to a number, String, Boolean, UUID, byte[] or java.time type.");
        }
        if (!registered.hasCustomReadTarget(plain, type)) {
            throw new TieredConfigurationException(
                    label + " has a converter to " + plain.getSimpleName() + ", and none back.",
                    "Add a @ReadingConverter from " + plain.getSimpleName() + " to " + type.getSimpleName() + ".");
        }
        return plain;
    }

    /** The first field that is not of a plain type, even once converted. */
    public Optional<PersistentProperty<?>> firstFieldWithoutColumnType(Class<?> type) {
        return StreamSupport.stream(EntityModel.map(type, this).spliterator(), false)
                .filter(field -> ValueTypes.simple(field.plainType()) == null)
                .findFirst()
                .map(field -> field);
    }

    /** A type that is stored as {@code column} stores {@code plain}. */
    ValueType through(ValueType column, Class<?> plain, Class<?> declared) {
        return new ValueType(
                column.sqlType(),
                column.storage(),
                JsonValues.isImmutable(declared),
                value -> column.toStored().apply(convert(value, plain)),
                stored -> convert(column.toJava().apply(stored), declared));
    }

    private Object convert(Object value, Class<?> target) {
        Object converted;
        try {
            converted = service.convert(value, ClassUtils.resolvePrimitiveIfNecessary(target));
        } catch (ConversionFailedException e) {
            // Spring's own message quotes the value.
            throw new IllegalArgumentException("its converter threw " + e.getCause(), e.getCause());
        }
        if (converted == null) {
            throw new IllegalArgumentException("its converter returned null. Return a value for every value");
        }
        return converted;
    }

    /** Without Spring Data's default converters, which would turn times into {@code java.util.Date}. */
    private static final class Registered extends CustomConversions {
        Registered(List<?> converters) {
            super(new ConverterConfiguration(
                    StoreConversions.of(SimpleTypeHolder.DEFAULT), converters, builtIn -> false));
        }
    }
}
