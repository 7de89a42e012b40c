/** Reads and writes of entities: puts the model, the tables and the caches together. */
@NullMarked
package io.tieredstore.entity;

import org.jspecify.annotations.NullMarked;
