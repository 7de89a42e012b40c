/** Follows each primary's binlog with embedded Debezium, and invalidates caches for all instances. */
@NullMarked
package io.tieredstore.databus;

import org.jspecify.annotations.NullMarked;
