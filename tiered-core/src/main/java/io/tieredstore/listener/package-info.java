/** Delivers an entity's changes to the application, each listener from a position of its own. */
@NullMarked
package io.tieredstore.listener;

import org.jspecify.annotations.NullMarked;
