/** Tables in HBase. The client itself is behind {@link HBaseDriver}, in the optional module tiered-hbase. */
@NullMarked
package io.tieredstore.hbase;

import org.jspecify.annotations.NullMarked;
