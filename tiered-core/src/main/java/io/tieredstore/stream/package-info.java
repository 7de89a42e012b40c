/** Device streams: messages by device and time, in MySQL or HBase. */
@NullMarked
package io.tieredstore.stream;

import org.jspecify.annotations.NullMarked;
