/** Other libraries' ways to cache and store the same posts. */
@NullMarked
package io.tieredstore.benchmarks.posts.rivals;

import org.jspecify.annotations.NullMarked;
