package io.tieredstore.id;

import java.time.Instant;

/** The parts of an id. */
public record DecodedId(Instant time, int flag, int worker, int sequence) {}
