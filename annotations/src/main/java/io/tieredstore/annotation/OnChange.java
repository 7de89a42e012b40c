package io.tieredstore.annotation;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Calls a bean's method with each committed change of an entity, whoever made it. The method takes a
 * {@code Change<Post>}, or a {@code List<Change<Post>>} for batches. Delivery is at least once, in order for each key,
 * and on one instance at a time.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface OnChange {

    /** The name under which its position is kept. By default {@code Class.method}, so that renaming starts anew. */
    String name() default "";

    /** Whether it also gets the rows that exist already: at first, and again after any gap. */
    boolean backfill() default false;

    /** Calls with one change before that is parked. The pause between them doubles from 100 ms, up to 10 s. */
    int attempts() default 6;
}
