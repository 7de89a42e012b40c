package io.tieredstore.annotation;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Serves an entity from a table that the application already has, and that its other code goes on writing to. The
 * library runs no DDL on that table, until a {@code Shard} job is approved that moves its rows into shards.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Adopted {

    /** An InnoDB table whose primary key is the one column of the {@code @Id}. */
    String table();

    /** The name in {@code tiered.entities}, and the prefix of later shards. By default the class's, in snake case. */
    String name() default "";

    /** Allows {@code findAll()}, {@code count()} and {@code deleteAll()}, which go through the whole table. */
    boolean allowFullScan() default false;
}
