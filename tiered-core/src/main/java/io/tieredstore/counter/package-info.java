/** Exact 64-bit counters, packed in Redis. */
@NullMarked
package io.tieredstore.counter;

import org.jspecify.annotations.NullMarked;
