package io.tieredstore.model;

import io.tieredstore.annotation.Column;
import io.tieredstore.annotation.Counter;
import io.tieredstore.annotation.Json;
import io.tieredstore.model.EntityMappings.Mapped;
import io.tieredstore.support.TieredConfigurationException;
import java.lang.annotation.Annotation;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.DataRetrievalFailureException;

/** One field of an entity, and its column. */
public final class Attribute {

    private static final int MAX_VARCHAR = 4096;

    private final Mapped property;
    private final int position;
    private final boolean counter;
    private final String label;
    private final Class<?> plainType;
    private final ValueType type;
    private final ColumnDefinition column;
    private final @Nullable Object whenNull;

    Attribute(Mapped property, int position) {
        this.property = property;
        this.position = position;
        this.counter = property.isAnnotationPresent(Counter.class);
        this.label = property.getOwner().getType().getSimpleName() + "." + property.getName();
        Column settings = property.findAnnotation(Column.class);
        this.plainType = property.plainType();
        this.type = property.storedAs(chooseType(settings));
        boolean primitive = property.getType().isPrimitive();
        this.whenNull = primitive
                ? java.lang.reflect.Array.get(java.lang.reflect.Array.newInstance(property.getType(), 1), 0)
                : null;
        String given = settings == null ? "" : settings.name() + settings.value();
        require(
                settings == null
                        || settings.name().isEmpty()
                        || settings.value().isEmpty(),
                "Give the name once.");
        String name = given.isEmpty() ? Names.snakeCase(property.getName()) : given;
        // Rows from before the field had a version must not look new.
        String defaultValue = property.isVersionProperty()
                ? ColumnDefinition.FIRST_VERSION
                : primitive && !isConverted() && type.storage() != Storage.TEXT ? "0" : null;
        this.column = new ColumnDefinition(Names.column(name, label), type.sqlType(), type.storage(), defaultValue);
    }

    private ValueType chooseType(@Nullable Column settings) {
        Class<?> javaType = plainType;
        if (property.isAnnotationPresent(Json.class)) {
            if (javaType != String.class || property.isIdProperty() || (settings != null && settings.length() != -1)) {
                throw new TieredConfigurationException(
                        label + " cannot be @Json.",
                        "Put it on a String that is not the key and has no length. Other objects become JSON without it.");
            }
            return ValueTypes.json();
        }
        if (settings != null && settings.length() != -1) {
            require(
                    javaType == String.class
                            && !property.isIdProperty()
                            && settings.length() >= 1
                            && settings.length() <= MAX_VARCHAR
                            && settings.scale() == -1,
                    "@Column(length) takes 1 to " + MAX_VARCHAR + ", on a String that is not the key.");
            return ValueTypes.varchar(settings.length());
        }
        if (settings != null && settings.scale() != -1) {
            require(
                    javaType == BigDecimal.class && settings.scale() >= 0 && settings.scale() <= ValueTypes.MAX_SCALE,
                    "@Column(scale) takes 0 to " + ValueTypes.MAX_SCALE + ", on a BigDecimal.");
            return ValueTypes.decimal(settings.scale());
        }
        if (javaType == String.class && property.isIdProperty()) {
            return ValueTypes.varchar(Keys.MAX_LENGTH);
        }
        ValueType simple = ValueTypes.simple(javaType);
        try {
            return simple != null
                    ? simple
                    : JsonValues.of(property.getTypeInformation().toResolvableType());
        } catch (IllegalArgumentException e) {
            throw new TieredConfigurationException(
                    label + " has an unsupported type: " + e.getMessage() + ".",
                    "Use numbers, strings, enums, booleans, UUID, byte[], java.time types, or lists, maps and records"
                            + " of those; or mark the field @Transient.");
        }
    }

    private void require(boolean valid, String rule) {
        if (!valid) {
            throw new TieredConfigurationException(label + " has a @Column that does not fit it.", rule);
        }
    }

    /** The field's name. */
    public String name() {
        return property.getName();
    }

    /** The class and field, for messages. */
    public String label() {
        return label;
    }

    public Class<?> javaType() {
        return property.getType();
    }

    /** Where the value is in a row, or a counter among the counters. */
    public int position() {
        return position;
    }

    public ColumnDefinition column() {
        return column;
    }

    public @Nullable Object toStored(@Nullable Object value) {
        try {
            return value == null ? null : type.toStored().apply(value);
        } catch (IllegalArgumentException e) {
            throw new DataIntegrityViolationException(
                    label + " cannot be stored: " + e.getMessage() + ".", e.getCause());
        }
    }

    public @Nullable Object toJava(@Nullable Object stored) {
        try {
            return stored == null ? whenNull : type.toJava().apply(stored);
        } catch (RuntimeException e) {
            throw new DataRetrievalFailureException(
                    "The stored value of " + label + " cannot be read: " + e.getMessage(), e);
        }
    }

    public boolean isJson() {
        return ValueTypes.simple(plainType) == null;
    }

    /** What the application's converter makes of its values, or else {@link #javaType()}. */
    public Class<?> plainType() {
        return plainType;
    }

    public boolean isConverted() {
        return plainType != javaType();
    }

    public <A extends Annotation> @Nullable A annotation(Class<A> annotationType) {
        return property.findAnnotation(annotationType);
    }

    boolean isCounter() {
        return counter;
    }

    boolean isImmutable() {
        return type.immutable();
    }

    Mapped property() {
        return property;
    }
}
