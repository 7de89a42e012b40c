package io.tieredstore.ops;

import java.time.Instant;
import java.util.List;

/** Tables that are out of service, and can be restored until they are purged. */
public record DroppedEntry(
        long id, String entity, int period, String reason, List<String> tables, Instant dropped, Instant purgedAfter) {}
