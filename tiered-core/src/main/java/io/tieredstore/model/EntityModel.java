package io.tieredstore.model;

import io.tieredstore.annotation.Counter;
import io.tieredstore.model.EntityMappings.Mapped;
import io.tieredstore.support.Chore;
import io.tieredstore.support.TieredConfigurationException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.data.mapping.MappingException;
import org.springframework.data.mapping.Parameter;
import org.springframework.data.mapping.PersistentEntity;
import org.springframework.data.mapping.PersistentPropertyAccessor;
import org.springframework.data.mapping.model.EntityInstantiator;
import org.springframework.data.mapping.model.EntityInstantiators;
import org.springframework.data.mapping.model.ParameterValueProvider;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Turns the objects of one class into rows of stored values, and back. */
public final class EntityModel<T> {

    private final Class<T> type;
    private final PersistentEntity<T, Mapped> mapping;
    private final EntityInstantiator instantiator;
    private final List<Attribute> attributes = new ArrayList<>();
    private final List<Attribute> counters = new ArrayList<>();
    private final IdentityHashMap<Parameter<?, Mapped>, Attribute> byParameter = new IdentityHashMap<>();
    private final List<Attribute> setAfterCreation;
    private final boolean immutable;
    private final boolean countersAreFinal;

    public EntityModel(Class<T> type) {
        this(type, Conversions.NONE);
    }

    public EntityModel(Class<T> type, Conversions conversions) {
        this.type = type;
        this.mapping = map(type, conversions);
        for (Mapped property : mapping) {
            List<Attribute> kind = property.isAnnotationPresent(Counter.class) ? counters : attributes;
            kind.add(new Attribute(property, kind.size()));
        }
        counters.forEach(EntityModel::checkCounter);
        checkColumnsDiffer();
        matchConstructor();
        this.instantiator = new EntityInstantiators().getInstantiatorFor(mapping);
        this.setAfterCreation =
                attributes.stream().filter(a -> !byParameter.containsValue(a)).toList();
        this.countersAreFinal =
                counters.stream().anyMatch(counter -> counter.property().isImmutable());
        this.immutable = attributes.stream().allMatch(Attribute::isImmutable) && hasOnlyFinalAttributes();
    }

    @SuppressWarnings("unchecked") // The context was asked for this very type.
    static <T> PersistentEntity<T, Mapped> map(Class<T> type, Conversions conversions) {
        try {
            return (PersistentEntity<T, Mapped>) new EntityMappings(conversions).getRequiredPersistentEntity(type);
        } catch (MappingException e) {
            if (e.getCause() instanceof TieredConfigurationException precise) {
                throw precise;
            }
            throw new TieredConfigurationException(
                    type.getSimpleName() + " cannot be mapped: " + Chore.describe(e),
                    "Make it a record or a concrete class, with at most one @Id and one @Version.",
                    e);
        }
    }

    private static void checkCounter(Attribute counter) {
        Mapped property = counter.property();
        if (ClassUtils.resolvePrimitiveIfNecessary(counter.javaType()) != Long.class
                || property.isIdProperty()
                || property.isVersionProperty()) {
            throw new TieredConfigurationException(
                    counter.label() + " cannot be a @Counter.",
                    "Use a long field that is neither the key nor the version.");
        }
    }

    private List<Attribute> fields() {
        return Stream.concat(attributes.stream(), counters.stream()).toList();
    }

    private void checkColumnsDiffer() {
        var seen = new HashMap<String, Attribute>();
        for (Attribute attribute : fields()) {
            Attribute other = seen.put(attribute.column().name().toLowerCase(Locale.ROOT), attribute);
            if (other != null) {
                throw new TieredConfigurationException(
                        other.label() + " and " + attribute.label() + " share the column "
                                + other.column().name() + ".",
                        "Rename one, or give it @Column(name = ...).");
            }
        }
    }

    private void matchConstructor() {
        var creator = mapping.getInstanceCreatorMetadata();
        if (creator == null || Modifier.isAbstract(type.getModifiers()) || ClassUtils.isInnerClass(type)) {
            throw new TieredConfigurationException(
                    type.getSimpleName() + " cannot be created from a row.",
                    "Make it a record, or a concrete, top-level or static class with one constructor, a no-argument"
                            + " constructor or a @PersistenceCreator.");
        }
        for (Parameter<?, Mapped> parameter : creator.getParameters()) {
            String name = String.valueOf(parameter.getName());
            Optional<Attribute> attribute =
                    fields().stream().filter(field -> field.name().equals(name)).findFirst();
            if (attribute.isPresent()) {
                byParameter.put(parameter, attribute.get());
            } else if (ReflectionUtils.findField(type, name) == null
                    || parameter.getRawType().isPrimitive()) {
                throw new TieredConfigurationException(
                        "The constructor of " + type.getSimpleName() + " has a parameter, " + name
                                + ", that is no stored field.",
                        "Name the parameters after the fields and compile with -parameters, or add a no-argument constructor.");
            }
        }
        for (Attribute attribute : fields()) {
            Mapped property = attribute.property();
            if (property.isImmutable() && property.getWither() == null && !byParameter.containsValue(attribute)) {
                throw new TieredConfigurationException(
                        attribute.label() + " is final and not set by the constructor's parameters.",
                        "Add a parameter for it, or mark it @Transient.");
            }
        }
    }

    private boolean hasOnlyFinalAttributes() {
        var fields = new ArrayList<Field>();
        ReflectionUtils.doWithFields(type, fields::add, field -> !Modifier.isStatic(field.getModifiers()));
        return fields.size() == fields().size() && fields.stream().allMatch(f -> Modifier.isFinal(f.getModifiers()));
    }

    public Class<T> type() {
        return type;
    }

    /** The fields that a row has: all but the counters. */
    public List<Attribute> attributes() {
        return attributes;
    }

    public List<Attribute> counters() {
        return counters;
    }

    public Optional<Attribute> attribute(String name) {
        return attributes.stream().filter(a -> a.name().equals(name)).findFirst();
    }

    List<Attribute> annotatedWith(Class<? extends java.lang.annotation.Annotation> annotation) {
        return attributes.stream()
                .filter(a -> a.property().isAnnotationPresent(annotation))
                .toList();
    }

    /** Whether no caller can change an object, so that all of them may share it. */
    public boolean isImmutable() {
        return immutable;
    }

    public @Nullable Object get(T entity, Attribute attribute) {
        return mapping.getPropertyAccessor(entity).getProperty(attribute.property());
    }

    /** Refuses, with {@link DataIntegrityViolationException}, a value that its column cannot hold. */
    public @Nullable Object[] toRow(T entity) {
        PersistentPropertyAccessor<T> accessor = mapping.getPropertyAccessor(entity);
        var row = new Object[attributes.size()];
        for (Attribute attribute : attributes) {
            row[attribute.position()] = attribute.toStored(accessor.getProperty(attribute.property()));
        }
        return row;
    }

    /** Its counters are zero. */
    public T fromRow(@Nullable Object[] row) {
        T entity = create(
                attribute -> attribute.isCounter() ? Long.valueOf(0) : attribute.toJava(row[attribute.position()]));
        return setAfterCreation.isEmpty() ? entity : set(entity, row, setAfterCreation);
    }

    private T create(Function<Attribute, @Nullable Object> values) {
        return instantiator.createInstance(mapping, new ParameterValueProvider<Mapped>() {
            @Override
            @SuppressWarnings("unchecked") // The attribute has the parameter's type.
            public <V> @Nullable V getParameterValue(Parameter<V, Mapped> parameter) {
                Attribute attribute = byParameter.get(parameter);
                return attribute == null ? null : (V) values.apply(attribute);
            }
        });
    }

    /** The entity with these values for its {@link #counters()}: the same object if they can be set, otherwise a copy. */
    public T withCounters(T entity, long[] values) {
        PersistentPropertyAccessor<T> old = mapping.getPropertyAccessor(entity);
        PersistentPropertyAccessor<T> changed = old;
        if (countersAreFinal) {
            changed = mapping.getPropertyAccessor(create(attribute -> attribute.isCounter()
                    ? Long.valueOf(values[attribute.position()])
                    : old.getProperty(attribute.property())));
            for (Attribute attribute : setAfterCreation) {
                changed.setProperty(attribute.property(), old.getProperty(attribute.property()));
            }
        }
        for (Attribute counter : counters) {
            if (!countersAreFinal || !byParameter.containsValue(counter)) {
                changed.setProperty(counter.property(), values[counter.position()]);
            }
        }
        return changed.getBean();
    }

    /** The entity as it was stored: the same object if its fields can be set, otherwise a new one. */
    public T asStored(T entity, @Nullable Object[] row) {
        var changed = new ArrayList<Attribute>();
        boolean needsCopy = false;
        for (Attribute attribute : attributes) {
            if (!Objects.deepEquals(get(entity, attribute), attribute.toJava(row[attribute.position()]))) {
                if (attribute.property().isImmutable()) {
                    needsCopy = true;
                } else {
                    changed.add(attribute);
                }
            }
        }
        // Also when a copy is returned, or saving the original again would insert it again.
        T updated = set(entity, row, changed);
        return needsCopy ? fromRow(row) : updated;
    }

    private T set(T entity, @Nullable Object[] row, List<Attribute> which) {
        PersistentPropertyAccessor<T> accessor = mapping.getPropertyAccessor(entity);
        for (Attribute attribute : which) {
            accessor.setProperty(attribute.property(), attribute.toJava(row[attribute.position()]));
        }
        return accessor.getBean();
    }
}
