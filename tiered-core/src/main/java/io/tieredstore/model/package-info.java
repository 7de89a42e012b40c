/** What an entity is: its columns, and how its values become stored ones and bytes. */
@NullMarked
package io.tieredstore.model;

import org.jspecify.annotations.NullMarked;
