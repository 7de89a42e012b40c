package io.tieredstore.annotation;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * No two rows may have the same value in this field, whatever their shards and servers, and {@code findBy} it is a
 * cached look-up. Values are compared exactly. Any number of rows may have null.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.FIELD)
public @interface Unique {

    /** The prefix of the tables of claimed values. By default {@code <entity>_unique_<field>}. */
    String name() default "";
}
