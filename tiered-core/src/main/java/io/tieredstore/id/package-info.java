/** Unique 64-bit ids that carry their time. */
@NullMarked
package io.tieredstore.id;

import org.jspecify.annotations.NullMarked;
