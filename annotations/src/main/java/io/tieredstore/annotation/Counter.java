package io.tieredstore.annotation;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Keeps a {@code long} field in Redis, where the repository's {@code increment<Field>} and {@code set<Field>} methods
 * change it. {@code save} never does. An entity without {@link Sharded} may have only a key and counters, and has no
 * table.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.FIELD)
public @interface Counter {

    /**
     * How old a value that is read may be, such as {@code 2s}. An entity's counters are read together, so the shortest
     * applies to all. An instance sees its own changes at once.
     */
    String maxAge() default "0s";

    /** Whether a decrement stops at zero. */
    boolean floorAtZero() default false;
}
