/** What one machine sustains, and what it costs to do nothing. */
@NullMarked
package io.tieredstore.benchmarks.capacity;

import org.jspecify.annotations.NullMarked;
