package io.tieredstore.harness;

import java.io.Serializable;

/** A lambda that runs in a worker's JVM. What it captures and returns must be serializable, so it cannot use {@code this}. */
public interface Command<R> extends Serializable {
    R runIn(Worker worker) throws Exception;
}
