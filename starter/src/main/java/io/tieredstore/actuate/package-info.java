/** What the application gets if it has Actuator: a health indicator, and an endpoint with a console. */
@NullMarked
package io.tieredstore.actuate;

import org.jspecify.annotations.NullMarked;
