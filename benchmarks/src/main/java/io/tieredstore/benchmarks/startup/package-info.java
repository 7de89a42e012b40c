/** How start-up grows with the number of tables. */
@NullMarked
package io.tieredstore.benchmarks.startup;

import org.jspecify.annotations.NullMarked;
