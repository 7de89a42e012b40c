/** The annotations that describe how an entity is stored and cached. */
@NullMarked
package io.tieredstore.annotation;

import org.jspecify.annotations.NullMarked;
