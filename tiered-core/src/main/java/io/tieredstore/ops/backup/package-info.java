/** Backups in files, and restoring them. */
@NullMarked
package io.tieredstore.ops.backup;

import org.jspecify.annotations.NullMarked;
