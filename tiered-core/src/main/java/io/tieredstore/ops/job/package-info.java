/** The one mechanism behind all long operations. */
@NullMarked
package io.tieredstore.ops.job;

import org.jspecify.annotations.NullMarked;
