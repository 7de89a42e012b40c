package io.tieredstore.annotation;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Remembers which values of this class were added, in a Bloom filter on Redis. All fields together are the value. */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Membership {

    /** The name that the filter is stored under. By default the class's, in snake case. */
    String name() default "";

    /** How many values there will be, or how many in one window. It sizes a new filter, which grows past it. */
    long expected();

    /** The most that the chance may be of finding a value that was never added: 0.000000001 to 0.5. */
    double falsePositiveRate() default 0.01;

    /** How long a value is remembered at least, such as {@code 90d}. By default for ever. */
    String window() default "";
}
