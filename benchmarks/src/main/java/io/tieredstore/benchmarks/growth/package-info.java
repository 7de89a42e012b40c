/** How time and memory follow the size of the store. */
@NullMarked
package io.tieredstore.benchmarks.growth;

import org.jspecify.annotations.NullMarked;
