/** Who follows whom. */
@NullMarked
package io.tieredstore.sample.follow;

import org.jspecify.annotations.NullMarked;
