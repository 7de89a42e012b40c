/** The rows about device streams. */
@NullMarked
package io.tieredstore.benchmarks.streams;

import org.jspecify.annotations.NullMarked;
