/** Dropping a period, and bringing dropped tables back. */
@NullMarked
package io.tieredstore.ops.drop;

import org.jspecify.annotations.NullMarked;
