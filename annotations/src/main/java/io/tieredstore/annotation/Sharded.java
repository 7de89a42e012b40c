package io.tieredstore.annotation;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Stores an entity in MySQL tables chosen by the hash of its key, then by the time in its key. The name, the shard
 * count and the period decide where rows are, so they cannot change once the entity has started.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Sharded {

    /** The prefix of the tables and the name in {@code tiered.entities}. By default the class's, in snake case. */
    String name() default "";

    /** Tables in each period, from 1 to 4096. */
    int shards() default 1;

    /** Anything but {@code NONE} needs a {@code Long} key, because the time is read from it. */
    ShardPeriod period() default ShardPeriod.NONE;

    /** The business flag in this entity's new ids: 0 to 15 in the default id layout. */
    int flag() default 0;

    /** Allows {@code findAll()}, {@code count()} and {@code deleteAll()}, which visit every table. */
    boolean allowFullScan() default false;
}
