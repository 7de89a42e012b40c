/** What only the demo's page needs: seed data, the tier of each read, and the edit by plain SQL. */
@NullMarked
package io.tieredstore.sample.demo;

import org.jspecify.annotations.NullMarked;
