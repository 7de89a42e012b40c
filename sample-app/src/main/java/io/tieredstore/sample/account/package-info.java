/** Accounts and their unique handles. */
@NullMarked
package io.tieredstore.sample.account;

import org.jspecify.annotations.NullMarked;
