/** The rows that read and write posts. */
@NullMarked
package io.tieredstore.benchmarks.posts;

import org.jspecify.annotations.NullMarked;
