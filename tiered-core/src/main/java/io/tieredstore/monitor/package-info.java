/** What one instance sees of itself: pools, statements, refusals and health. */
@NullMarked
package io.tieredstore.monitor;

import org.jspecify.annotations.NullMarked;
