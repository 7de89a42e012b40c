/** Tiered Store beside its rivals. */
@NullMarked
package io.tieredstore.benchmarks;

import org.jspecify.annotations.NullMarked;
