/** The read-through, its tiers, and the notices that keep them right. See docs/consistency.md for the protocol. */
@NullMarked
package io.tieredstore.cache;

import org.jspecify.annotations.NullMarked;
