/** Operating a store: the bean, and the types that it takes and gives. */
@NullMarked
package io.tieredstore.ops;

import org.jspecify.annotations.NullMarked;
