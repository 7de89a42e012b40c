/** Replacing a table by a copy while it is in use: moves, splits and changes of columns. */
@NullMarked
package io.tieredstore.ops.move;

import org.jspecify.annotations.NullMarked;
