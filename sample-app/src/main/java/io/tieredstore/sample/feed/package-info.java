/** Timelines and home feeds. */
@NullMarked
package io.tieredstore.sample.feed;

import org.jspecify.annotations.NullMarked;
