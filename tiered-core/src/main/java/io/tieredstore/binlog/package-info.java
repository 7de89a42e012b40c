/** Reads one server's binlog with embedded Debezium, from a checkpoint, for anyone who wants its changes. */
@NullMarked
package io.tieredstore.binlog;

import org.jspecify.annotations.NullMarked;
