/** An application with many tables. */
@NullMarked
package io.tieredstore.benchmarks.startup.many;

import org.jspecify.annotations.NullMarked;
