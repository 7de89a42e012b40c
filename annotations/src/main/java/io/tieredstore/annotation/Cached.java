package io.tieredstore.annotation;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Changes how an entity is cached. Properties under {@code tiered.entities.<name>.cache} override it. */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Cached {

    /** The cache that all instances share. */
    CacheTier tier() default CacheTier.REDIS;

    /** Whether each instance also keeps entries in its own heap. */
    boolean local() default true;

    /** The longest life of an entry, such as {@code 90s}, {@code 6h} or {@code 2d}. Changes do not wait for it. */
    String ttl() default "1h";
}
