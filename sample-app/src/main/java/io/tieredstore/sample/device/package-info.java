/** Telemetry from devices that send JSON. */
@NullMarked
package io.tieredstore.sample.device;

import org.jspecify.annotations.NullMarked;
