/** Tests of an application's repositories on local servers. Start with {@link io.tieredstore.test.TieredTest}. */
@NullMarked
package io.tieredstore.test;

import org.jspecify.annotations.NullMarked;
