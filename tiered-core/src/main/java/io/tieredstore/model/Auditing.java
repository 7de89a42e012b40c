package io.tieredstore.model;

import static java.util.Objects.requireNonNull;

import io.tieredstore.support.TieredConfigurationException;
import java.lang.annotation.Annotation;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Date;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.data.annotation.CreatedBy;
import org.springframework.data.annotation.CreatedDate;
import org.springframework.data.annotation.LastModifiedBy;
import org.springframework.data.annotation.LastModifiedDate;
import org.springframework.data.auditing.AuditingHandler;
import org.springframework.data.auditing.DateTimeProvider;
import org.springframework.data.domain.AuditorAware;
import org.springframework.data.mapping.PersistentEntity;
import org.springframework.data.mapping.context.PersistentEntities;

/** Fills in an entity's {@link CreatedDate}, {@link CreatedBy}, {@link LastModifiedDate} and {@link LastModifiedBy} fields. */
public final class Auditing<T> {
    private static final Set<Class<?>> TIME_TYPES =
            Set.of(Instant.class, LocalDateTime.class, LocalDate.class, Date.class, Long.class, long.class);

    private final EntityModel<T> model;
    private final Attribute id;
    private final boolean versioned;
    private final List<Attribute> creationFields;
    private final PersistentEntity<?, ?> mapping;
    private final AuditingHandler handler;

    /** Without {@code times} it takes the system's clock. */
    public Auditing(
            EntityModel<T> model, Attribute id, @Nullable DateTimeProvider times, @Nullable AuditorAware<?> auditor) {
        for (Attribute field : fields(model, List.of(CreatedDate.class, LastModifiedDate.class))) {
            if (times == null && !TIME_TYPES.contains(field.javaType())) {
                throw new TieredConfigurationException(
                        field.label() + " is an auditing date of type "
                                + field.javaType().getSimpleName() + ".",
                        "Make it an Instant, LocalDateTime, LocalDate or Long, or declare a DateTimeProvider bean that gives its type.");
            }
        }
        List<Attribute> names = auditorFieldsOf(model);
        if (auditor == null && !names.isEmpty()) {
            throw new TieredConfigurationException(
                    names.get(0).label() + " is to name an auditor, but the application has no AuditorAware bean.",
                    "Declare one that returns the current user.");
        }
        var mappings = new EntityMappings(Conversions.NONE);
        this.model = model;
        this.id = id;
        this.mapping = mappings.getRequiredPersistentEntity(model.type());
        this.versioned = mapping.hasVersionProperty();
        this.creationFields = fields(model, List.of(CreatedDate.class, CreatedBy.class));
        this.handler = new AuditingHandler(PersistentEntities.of(mappings));
        // Spring Data's own gives a local time, which is ambiguous for an hour when the clocks go back.
        handler.setDateTimeProvider(times != null ? times : () -> Optional.of(Instant.now()));
        if (auditor != null) {
            handler.setAuditorAware(auditor);
        }
    }

    public static List<Attribute> fieldsOf(EntityModel<?> model) {
        return fields(model, List.of(CreatedDate.class, CreatedBy.class, LastModifiedDate.class, LastModifiedBy.class));
    }

    public static List<Attribute> auditorFieldsOf(EntityModel<?> model) {
        return fields(model, List.of(CreatedBy.class, LastModifiedBy.class));
    }

    private static List<Attribute> fields(EntityModel<?> model, List<Class<? extends Annotation>> annotations) {
        return annotations.stream()
                .flatMap(annotation -> model.annotatedWith(annotation).stream())
                .toList();
    }

    /** For values that are the same only if all their fields are, and so cannot take a new time at each attempt. */
    public static void refuse(EntityModel<?> model, String annotation) {
        List<Attribute> fields = fieldsOf(model);
        if (!fields.isEmpty()) {
            throw new TieredConfigurationException(
                    fields.get(0).label() + " has an auditing annotation, which a " + annotation
                            + " class cannot have.",
                    "Remove it, and set the field yourself.");
        }
    }

    /**
     * The entities with their fields filled in: the same objects if those can be set, otherwise copies.
     *
     * @param find gives the stored entities with these keys
     */
    public List<T> beforeSave(List<? extends T> entities, boolean insertOnly, Function<List<Object>, List<T>> find) {
        List<Object> doubtful = insertOnly
                ? List.of()
                : entities.stream().filter(this::mayBeNew).map(this::keyOf).toList();
        var absent = new HashSet<>(doubtful);
        if (!doubtful.isEmpty()) {
            find.apply(doubtful).forEach(stored -> absent.remove(keyOf(stored)));
        }
        return entities.stream()
                .<T>map(entity -> insertOnly || mapping.isNew(entity) || absent.contains(model.get(entity, id))
                        ? handler.markCreated(entity)
                        : handler.markModified(entity))
                .toList();
    }

    // Without a version, an assigned key says nothing of whether the save will insert.
    private boolean mayBeNew(T entity) {
        return !versioned
                && !creationFields.isEmpty()
                && model.get(entity, id) != null
                && creationFields.stream()
                        .allMatch(field -> Objects.equals(model.get(entity, field), field.toJava(null)));
    }

    private Object keyOf(T entity) {
        return requireNonNull(model.get(entity, id));
    }
}
