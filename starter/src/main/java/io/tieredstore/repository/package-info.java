/** The interfaces that an application's repositories extend. */
@NullMarked
package io.tieredstore.repository;

import org.jspecify.annotations.NullMarked;
