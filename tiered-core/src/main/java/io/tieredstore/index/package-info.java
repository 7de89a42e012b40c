/** Narrow indexes by owner, and unique values. It deals in ids, and leaves loading content to others. */
@NullMarked
package io.tieredstore.index;

import org.jspecify.annotations.NullMarked;
