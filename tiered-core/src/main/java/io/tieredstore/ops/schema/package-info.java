/** What the releases declare, against what the databases have. */
@NullMarked
package io.tieredstore.ops.schema;

import org.jspecify.annotations.NullMarked;
