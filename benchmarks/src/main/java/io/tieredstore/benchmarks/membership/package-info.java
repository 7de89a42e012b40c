/** The rows for membership. */
@NullMarked
package io.tieredstore.benchmarks.membership;

import org.jspecify.annotations.NullMarked;
