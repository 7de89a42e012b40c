package io.tieredstore.annotation;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Stores messages that are appended and never changed, by device and time: in MySQL, or in HBase with
 * {@code tiered.entities.<name>.store=hbase}. Only the retention can change once the stream has started.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface DeviceStream {
    /** The field that names the device: a {@code String}, a {@code Long} or a {@code UUID}. */
    String device();

    /** The {@code Instant} field with the message's time. */
    String time();

    /** The {@code String} or enum field that reads can select by. By default {@code type}, if there is one. */
    String type() default "type";

    /** The prefix of the tables and the name in {@code tiered.entities}. By default the class's, in snake case. */
    String name() default "";

    /** Tables for each month in MySQL, from 1 to 4096. */
    int shards() default 4;

    /** How long after its time a message is kept, such as {@code 90d}. By default for ever. */
    String retention() default "";
}
