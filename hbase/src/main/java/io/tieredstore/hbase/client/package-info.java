/** The only code that sees the HBase client. */
@NullMarked
package io.tieredstore.hbase.client;

import org.jspecify.annotations.NullMarked;
