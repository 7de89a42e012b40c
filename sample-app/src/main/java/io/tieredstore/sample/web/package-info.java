/** What the features' HTTP endpoints share. */
@NullMarked
package io.tieredstore.sample.web;

import org.jspecify.annotations.NullMarked;
