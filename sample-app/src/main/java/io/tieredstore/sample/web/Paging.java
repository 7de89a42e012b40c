package io.tieredstore.sample.web;

import java.util.Map;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.ScrollPosition;

/** The query parameters of a list. A cursor is the id of the last item seen, so new items do not shift the pages. */
public final class Paging {

    private static final int DEFAULT_LIMIT = 20;
    private static final int MAX_LIMIT = 100;

    private Paging() {}

    public static Limit limit(@Nullable Integer limit) {
        if (limit != null && (limit < 1 || limit > MAX_LIMIT)) {
            throw Problem.badRequest(
                    "The limit is " + limit + ".", "Use 1 to " + MAX_LIMIT + ", and the cursor for more.");
        }
        return Limit.of(limit == null ? DEFAULT_LIMIT : limit);
    }

    /** Where to go on from. The function gives the entity's key for the id in the cursor. */
    public static ScrollPosition position(@Nullable String cursor, LongFunction<Object> key) {
        if (cursor == null) {
            return ScrollPosition.keyset();
        }
        try {
            long id = Long.parseLong(cursor);
            if (id >= 0) {
                return ScrollPosition.forward(Map.of("id", key.apply(id)));
            }
        } catch (NumberFormatException e) {
            // Refused below.
        }
        throw Problem.badRequest(
                "The cursor is malformed.", "Send the 'next' of the previous page, or no cursor for the first.");
    }
}
