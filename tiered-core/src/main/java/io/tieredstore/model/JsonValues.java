package io.tieredstore.model;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.node.ObjectNode;

/** Stores lists, maps and nested objects as JSON text. MySQL's JSON type would reorder keys and round numbers. */
public final class JsonValues {

    // Not the application's mapper: its settings are for HTTP, and may change without a thought for stored rows.
    private static final JsonMapper MAPPER = JsonMapper.builder()
            .changeDefaultVisibility(v -> v.withVisibility(PropertyAccessor.FIELD, Visibility.ANY)
                    .withVisibility(PropertyAccessor.GETTER, Visibility.NONE)
                    .withVisibility(PropertyAccessor.IS_GETTER, Visibility.NONE))
            .addModule(new SimpleModule().addAbstractTypeMapping(Set.class, LinkedHashSet.class))
            .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
            .enable(DateTimeFeature.WRITE_DATES_WITH_ZONE_ID)
            .build();

    private static final JsonMapper UNORDERED = MAPPER.rebuild()
            .addModule(new SimpleModule().addSerializer(Set.class, new SortedElements()))
            .enable(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
            .build();

    private static final class SortedElements extends ValueSerializer<Object> {
        @Override
        public void serialize(Object set, JsonGenerator out, SerializationContext context) {
            context.writeValue(
                    out,
                    ((Set<?>) set).stream().map(JsonValues::identityOf).sorted().toList());
        }
    }

    private JsonValues() {}

    /** A text that is the same for equal values, in whatever order their maps and sets iterate. */
    public static String identityOf(@Nullable Object value) {
        return UNORDERED.writeValueAsString(UNORDERED.valueToTree(value));
    }

    public static ObjectNode newObject() {
        return MAPPER.createObjectNode();
    }

    /** Any supported value, as it would be inside a JSON column. */
    public static JsonNode toTree(@Nullable Object value) {
        return MAPPER.valueToTree(value);
    }

    /** Throws {@link IllegalArgumentException} if the type, or one inside it, cannot be read back from JSON. */
    static ValueType of(ResolvableType declared) {
        if (declared.toClass() == Object.class) {
            throw new IllegalArgumentException("Object says nothing of what is stored");
        }
        boolean immutable = inspect(declared, new HashSet<>());
        JavaType type = javaType(declared);
        ObjectWriter writer = MAPPER.writerFor(type);
        ObjectReader reader = MAPPER.readerFor(type);
        return new ValueType(
                "MEDIUMTEXT",
                Storage.TEXT,
                immutable,
                v -> write(v, writer, reader),
                json -> reader.readValue((String) json));
    }

    /** False also if that cannot be told. */
    static boolean isImmutable(Class<?> type) {
        try {
            return inspect(ResolvableType.forClass(type), new HashSet<>());
        } catch (IllegalArgumentException opaque) {
            return false;
        }
    }

    private static String write(Object value, ObjectWriter writer, ObjectReader reader) {
        try {
            String json = Texts.check(writer.writeValueAsString(value), Integer.MAX_VALUE);
            // Lengths, because a hash set may come back in another order.
            if (writer.writeValueAsString(reader.readValue(json)).length() != json.length()
                    || MAPPER.writeValueAsString(value).length() > json.length()) {
                throw new IllegalArgumentException(
                        "it would not come back from JSON whole. Declare exact types in place of Object, and @JsonTypeInfo for subclasses");
            }
            return json;
        } catch (JacksonException e) {
            throw new IllegalArgumentException("it does not convert to JSON and back. " + e.getOriginalMessage(), e);
        }
    }

    private static JavaType javaType(ResolvableType type) {
        var types = MAPPER.getTypeFactory();
        if (type.isArray()) {
            return types.constructArrayType(javaType(type.getComponentType()));
        }
        return type.hasGenerics() && type.resolve() != null
                ? types.constructParametricType(
                        type.toClass(),
                        Arrays.stream(type.getGenerics())
                                .map(JsonValues::javaType)
                                .toArray(JavaType[]::new))
                : types.constructType(type.toClass());
    }

    /** Checks the type and returns whether it is deeply immutable. */
    private static boolean inspect(ResolvableType type, Set<Class<?>> enclosing) {
        Class<?> raw = type.toClass();
        ValueType simple = ValueTypes.simple(raw);
        if (simple != null) {
            return simple.immutable();
        }
        if (type.isArray()) {
            inspect(type.getComponentType(), enclosing);
            return false;
        }
        if (Collection.class.isAssignableFrom(raw) || Map.class.isAssignableFrom(raw)) {
            Arrays.stream(type.getGenerics()).forEach(element -> inspect(element, enclosing));
            return false;
        }
        if (raw == Object.class
                || raw.isAnnotationPresent(JsonTypeInfo.class)
                || raw.isAnnotationPresent(JsonDeserialize.class)) {
            return false;
        }
        if (raw.getModule().isNamed() && raw.getModule().getName().matches("(java|jdk)\\..*")) {
            throw new IllegalArgumentException(raw.getName() + " has no stored form");
        }
        if (Modifier.isAbstract(raw.getModifiers())) {
            throw new IllegalArgumentException(raw.getName() + " is abstract and has no @JsonTypeInfo");
        }
        if (!raw.isRecord() && !ClassUtils.hasConstructor(raw) && !hasCreator(raw)) {
            throw new IllegalArgumentException(
                    raw.getName() + " has neither a no-argument constructor nor a @JsonCreator");
        }
        if (!enclosing.add(raw)) {
            return false;
        }
        var immutable = new AtomicBoolean(raw.isRecord());
        ReflectionUtils.doWithFields(
                raw,
                field -> immutable.compareAndSet(!inspect(ResolvableType.forField(field, type), enclosing), false),
                field -> (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0
                        && !field.isAnnotationPresent(JsonIgnore.class));
        enclosing.remove(raw);
        return immutable.get();
    }

    private static boolean hasCreator(Class<?> type) {
        return type.getConstructors().length == 1
                || Arrays.stream(type.getDeclaredConstructors())
                        .anyMatch(c -> c.getParameterCount() == 0 || c.isAnnotationPresent(JsonCreator.class))
                || Arrays.stream(type.getDeclaredMethods()).anyMatch(m -> m.isAnnotationPresent(JsonCreator.class));
    }
}
