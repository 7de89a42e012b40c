/** Bloom filters on plain Redis that grow, and can forget. */
@NullMarked
package io.tieredstore.membership;

import org.jspecify.annotations.NullMarked;
