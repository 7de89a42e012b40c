package io.tieredstore.repository.internal;

import io.tieredstore.index.IndexQuery;
import io.tieredstore.model.Attribute;
import io.tieredstore.model.Keys;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.domain.KeysetScrollPosition;
import org.springframework.data.domain.ScrollPosition;

/**
 * A scroll position, checked.
 *
 * @param id the id beyond which to go on, or null to start at an end
 */
record Cursor(@Nullable Object id, boolean backward) {

    /** The id may also be given as text, which is how it comes back from a browser. */
    static Cursor of(@Nullable ScrollPosition position, Attribute id) {
        boolean backward = position instanceof KeysetScrollPosition keyset && keyset.scrollsBackward();
        if (position == null || position.isInitial()) {
            return new Cursor(null, backward);
        }
        Object given = position instanceof KeysetScrollPosition keyset
                        && keyset.getKeys().size() == 1
                ? keyset.getKeys().get(id.name())
                : null;
        Object key = given == null
                ? null
                : Keys.parse(given.toString(), id.column().storage()).orElse(null);
        if (key == null) {
            throw new InvalidDataAccessApiUsageException(
                    "The cursor is malformed. Start with ScrollPosition.keyset(), and go on from a position of the"
                            + " Window: a keyset whose one key, '" + id.name() + "', is a "
                            + id.javaType().getSimpleName() + ".");
        }
        return new Cursor(key, backward);
    }

    IndexQuery applyTo(IndexQuery query) {
        IndexQuery directed = backward ? query.reversed() : query;
        return id == null ? directed : directed.after(id);
    }

    ScrollPosition at(Attribute idAttribute, Object key) {
        return ScrollPosition.of(
                Map.of(idAttribute.name(), key),
                backward ? ScrollPosition.Direction.BACKWARD : ScrollPosition.Direction.FORWARD);
    }
}
