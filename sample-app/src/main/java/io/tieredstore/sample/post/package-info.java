/** Writing, reading and importing posts. */
@NullMarked
package io.tieredstore.sample.post;

import org.jspecify.annotations.NullMarked;
