/** Spring Boot's auto-configuration and the tiered.* properties. */
@NullMarked
package io.tieredstore.autoconfigure;

import org.jspecify.annotations.NullMarked;
