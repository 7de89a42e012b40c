/** Ready-made listeners that keep a copy of an entity elsewhere. */
@NullMarked
package io.tieredstore.flow;

import org.jspecify.annotations.NullMarked;
