/** A microblog on Tiered Store, with one package for each feature. */
@NullMarked
package io.tieredstore.sample;

import org.jspecify.annotations.NullMarked;
