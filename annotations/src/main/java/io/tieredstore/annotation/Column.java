package io.tieredstore.annotation;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Overrides the name or the size of a field's column. */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.FIELD)
public @interface Column {

    /** By default the field's name in snake case. */
    String name() default "";

    /** The same as {@link #name()}. */
    String value() default "";

    /** Makes a {@code String} a {@code VARCHAR} of this many characters, up to 4096. */
    int length() default -1;

    /** Gives a {@code BigDecimal} exactly this many digits after the point, up to 30. */
    int scale() default -1;
}
