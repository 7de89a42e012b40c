package io.tieredstore.annotation;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Keeps a narrow index of an entity's rows by their owner, so that declared queries such as
 * {@code findByAuthorIdOrderByIdDesc} filter and page on it, and load only their page's content.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@Repeatable(IndexContent.List.class)
public @interface IndexContent {

    /** The field that every query names: an integer, a string, an enum or a UUID. Rows where it is null are left out. */
    String owner();

    /** More fields that queries may filter on. */
    String[] index() default {};

    /** The prefix of the index's tables. By default {@code <entity>_by_<owner>}. */
    String name() default "";

    /** Tables in each period. By default as many as the entity has. */
    int shards() default 0;

    /** Whether the index is split by the entity's period too. Without that, an owner's rows are all in one table. */
    boolean byPeriod() default true;

    /** Holds repeated annotations. */
    @Documented
    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE)
    @interface List {
        IndexContent[] value();
    }
}
