package io.tieredstore.annotation;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Optional settings for an entity that has only a key and {@link Counter} fields. */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Counters {

    /** The name that the counters are stored under. By default the class's, in snake case. */
    String name() default "";

    /** Allows {@code findAll()}, {@code count()} and {@code deleteAll()}. */
    boolean allowFullScan() default false;
}
