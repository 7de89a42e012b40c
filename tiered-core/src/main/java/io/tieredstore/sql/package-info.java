/** Connections, statements and transactions on MySQL and MariaDB. */
@NullMarked
package io.tieredstore.sql;

import org.jspecify.annotations.NullMarked;
