/** Small tools that every part of the engine uses. */
@NullMarked
package io.tieredstore.support;

import org.jspecify.annotations.NullMarked;
