/** Pure functions from a key to the name of its table. */
@NullMarked
package io.tieredstore.routing;

import org.jspecify.annotations.NullMarked;
