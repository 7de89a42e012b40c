/** Assembles the parts, starts them and stops them. */
@NullMarked
package io.tieredstore.engine;

import org.jspecify.annotations.NullMarked;
