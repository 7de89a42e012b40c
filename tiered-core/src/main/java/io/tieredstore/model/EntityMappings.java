package io.tieredstore.model;

import io.tieredstore.annotation.Column;
import io.tieredstore.annotation.Counter;
import io.tieredstore.support.TieredConfigurationException;
import java.lang.annotation.Annotation;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.Transient;
import org.springframework.data.annotation.Version;
import org.springframework.data.core.TypeInformation;
import org.springframework.data.mapping.Association;
import org.springframework.data.mapping.InstanceCreatorMetadata;
import org.springframework.data.mapping.Parameter;
import org.springframework.data.mapping.PersistentEntity;
import org.springframework.data.mapping.PersistentProperty;
import org.springframework.data.mapping.PreferredConstructor;
import org.springframework.data.mapping.context.AbstractMappingContext;
import org.springframework.data.mapping.model.AnnotationBasedPersistentProperty;
import org.springframework.data.mapping.model.BasicPersistentEntity;
import org.springframework.data.mapping.model.Property;
import org.springframework.data.mapping.model.SimpleTypeHolder;
import org.springframework.util.ReflectionUtils;

/** Spring Data's view of entity classes: their properties, constructors and generated accessors. */
final class EntityMappings
        extends AbstractMappingContext<BasicPersistentEntity<?, EntityMappings.Mapped>, EntityMappings.Mapped> {

    private static final Map<String, Class<? extends Annotation>> JPA_NAMESAKES = Map.of(
            "jakarta.persistence.Id",
            Id.class,
            "jakarta.persistence.Version",
            Version.class,
            "jakarta.persistence.Transient",
            Transient.class,
            "jakarta.persistence.Column",
            Column.class);

    private final Conversions conversions;

    EntityMappings(Conversions conversions) {
        this.conversions = conversions;
    }

    // Ignored, a @Version would not lock and a @Transient field would be stored. A JPA entity has them on purpose.
    private static void refuseJpaNamesakes(Class<?> type) {
        if (Stream.of(type.getAnnotations())
                .anyMatch(found -> found.annotationType().getName().equals("jakarta.persistence.Entity"))) {
            return;
        }
        ReflectionUtils.doWithFields(type, field -> {
            for (Annotation found : field.getAnnotations()) {
                String name = found.annotationType().getName();
                Class<? extends Annotation> meant = JPA_NAMESAKES.get(name);
                if (meant != null && !field.isAnnotationPresent(meant)) {
                    throw new TieredConfigurationException(
                            type.getSimpleName() + "." + field.getName() + " has " + name + ", which only JPA reads.",
                            "Import " + meant.getName() + " instead.");
                }
            }
        });
    }

    @Override
    protected <T> BasicPersistentEntity<?, Mapped> createPersistentEntity(TypeInformation<T> type) {
        refuseJpaNamesakes(type.getType());
        return new MappedClass<>(type);
    }

    @Override
    protected Mapped createPersistentProperty(
            Property property, BasicPersistentEntity<?, Mapped> owner, SimpleTypeHolder simpleTypes) {
        return new Mapped(property, owner, simpleTypes, conversions);
    }

    /** Spring Data finds a record's canonical constructor among several only if it is public. */
    private static final class MappedClass<T> extends BasicPersistentEntity<T, Mapped> {
        private final @Nullable InstanceCreatorMetadata<Mapped> creator;

        MappedClass(TypeInformation<T> type) {
            super(type);
            InstanceCreatorMetadata<Mapped> found = super.getInstanceCreatorMetadata();
            this.creator = found == null && type.getType().isRecord() ? canonicalConstructor(type) : found;
        }

        @SuppressWarnings({"unchecked", "rawtypes"
        }) // Spring Data's Parameter is typed by the entity and by its own type at once.
        private PreferredConstructor<T, Mapped> canonicalConstructor(TypeInformation<T> type) {
            RecordComponent[] components = type.getType().getRecordComponents();
            Parameter<Object, Mapped>[] parameters = Stream.of(components)
                    .map(component -> new Parameter(
                            component.getName(),
                            type.getRequiredProperty(component.getName()),
                            component.getAnnotations(),
                            this))
                    .toArray(Parameter[]::new);
            try {
                return new PreferredConstructor<>(
                        type.getType()
                                .getDeclaredConstructor(Stream.of(components)
                                        .map(RecordComponent::getType)
                                        .toArray(Class<?>[]::new)),
                        parameters);
            } catch (NoSuchMethodException e) {
                throw new IllegalStateException("A record has no canonical constructor", e);
            }
        }

        @Override
        public @Nullable InstanceCreatorMetadata<Mapped> getInstanceCreatorMetadata() {
            return creator;
        }

        @Override
        public boolean isCreatorArgument(PersistentProperty<?> property) {
            return creator != null && creator.isCreatorParameter(property);
        }
    }

    /** A property that is never an entity itself, because nested objects are JSON. */
    static final class Mapped extends AnnotationBasedPersistentProperty<Mapped> {

        private final Conversions conversions;

        Mapped(
                Property property,
                PersistentEntity<?, Mapped> owner,
                SimpleTypeHolder simpleTypes,
                Conversions conversions) {
            super(property, owner, simpleTypes);
            this.conversions = conversions;
        }

        /** What a converter makes of its values, or else its own type. The library itself works with keys, versions and counters. */
        Class<?> plainType() {
            return isIdProperty() || isVersionProperty() || isAnnotationPresent(Counter.class)
                    ? getType()
                    : Objects.requireNonNullElse(
                            conversions.plainType(getOwner().getType(), getName(), getType()), getType());
        }

        /** How it is stored, given how its {@link #plainType()} is. */
        ValueType storedAs(ValueType column) {
            Class<?> plain = plainType();
            return plain == getType() ? column : conversions.through(column, plain, getType());
        }

        @Override
        public boolean isEntity() {
            return false;
        }

        // Otherwise the context maps the field's type too, and cannot open the JDK's, such as BigDecimal.
        @Override
        public Iterable<? extends TypeInformation<?>> getPersistentEntityTypeInformation() {
            return List.of();
        }

        @Override
        protected Association<Mapped> createAssociation() {
            return new Association<>(this, null);
        }
    }
}
