/** The rows for counters. */
@NullMarked
package io.tieredstore.benchmarks.counters;

import org.jspecify.annotations.NullMarked;
