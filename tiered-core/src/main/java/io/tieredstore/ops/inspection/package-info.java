/** Looks for what will go wrong, and says what to do about it. It changes nothing. */
@NullMarked
package io.tieredstore.ops.inspection;

import org.jspecify.annotations.NullMarked;
