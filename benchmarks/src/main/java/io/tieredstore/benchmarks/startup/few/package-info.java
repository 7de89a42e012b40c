/** An application with few tables. */
@NullMarked
package io.tieredstore.benchmarks.startup.few;

import org.jspecify.annotations.NullMarked;
