/** Plugs the engine into Spring Data. Nothing here is for applications. */
@NullMarked
package io.tieredstore.repository.internal;

import org.jspecify.annotations.NullMarked;
