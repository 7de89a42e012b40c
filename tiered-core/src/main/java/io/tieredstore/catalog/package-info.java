/** What the store records about itself in MySQL: its identity, its tables and where they are, epochs and leases. */
@NullMarked
package io.tieredstore.catalog;

import org.jspecify.annotations.NullMarked;
