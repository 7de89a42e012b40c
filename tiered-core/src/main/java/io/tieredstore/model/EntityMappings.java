package io.tieredstore.model;

import java.util.List;
import org.springframework.data.core.TypeInformation;
import org.springframework.data.mapping.Association;
import org.springframework.data.mapping.PersistentEntity;
import org.springframework.data.mapping.context.AbstractMappingContext;
import org.springframework.data.mapping.model.AnnotationBasedPersistentProperty;
import org.springframework.data.mapping.model.BasicPersistentEntity;
import org.springframework.data.mapping.model.Property;
import org.springframework.data.mapping.model.SimpleTypeHolder;

/** Spring Data's view of entity classes: their properties, constructors and generated accessors. */
final class EntityMappings
        extends AbstractMappingContext<BasicPersistentEntity<?, EntityMappings.Mapped>, EntityMappings.Mapped> {

    @Override
    protected <T> BasicPersistentEntity<?, Mapped> createPersistentEntity(TypeInformation<T> type) {
        return new BasicPersistentEntity<>(type);
    }

    @Override
    protected Mapped createPersistentProperty(
            Property property, BasicPersistentEntity<?, Mapped> owner, SimpleTypeHolder simpleTypes) {
        return new Mapped(property, owner, simpleTypes);
    }

    /** A property that is never an entity itself, because nested objects are JSON. */
    static final class Mapped extends AnnotationBasedPersistentProperty<Mapped> {

        Mapped(Property property, PersistentEntity<?, Mapped> owner, SimpleTypeHolder simpleTypes) {
            super(property, owner, simpleTypes);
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
