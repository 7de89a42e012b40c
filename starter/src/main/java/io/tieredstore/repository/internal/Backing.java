package io.tieredstore.repository.internal;

import io.tieredstore.entity.Store;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.data.projection.ProjectionFactory;
import org.springframework.data.repository.core.RepositoryMetadata;
import org.springframework.data.repository.query.RepositoryQuery;

/** What stands behind one repository interface. The defaults suit a kind with no keys and no derived methods. */
interface Backing {

    /** A kind that has only its inherited methods. */
    record Plain(String name, Object target) implements Backing {}

    /** Of the entity, as in properties and meters. */
    String name();

    /** Implements the inherited methods. */
    Object target();

    /** Implements a method that the application has declared, or refuses it. */
    default RepositoryQuery derive(Method method, RepositoryMetadata metadata, ProjectionFactory projections) {
        throw QueryMethods.refuse(
                method,
                "cannot be derived, since this kind of repository has no queries.",
                "Remove it, or make it a default method.");
    }

    default @Nullable Object idOf(Object entity) {
        return null;
    }

    /** Null if this kind has no entities. */
    default @Nullable Store<?> store() {
        return null;
    }

    /** A derived method that needs nothing of the interceptor chain, or null. */
    default Shortcut.@Nullable Direct direct(Method method) {
        return null;
    }
}
