/** The library's own connections to Redis. */
@NullMarked
package io.tieredstore.redis;

import org.jspecify.annotations.NullMarked;
