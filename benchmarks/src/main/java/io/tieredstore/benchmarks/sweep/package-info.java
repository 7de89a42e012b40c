/** Short races of every kind of call against a plain client, to find the slow corners. */
@NullMarked
package io.tieredstore.benchmarks.sweep;

import org.jspecify.annotations.NullMarked;
