package io.tieredstore.stream;

import java.time.LocalDateTime;
import org.jspecify.annotations.Nullable;

/** One device's messages from {@code from} until before {@code to}, in UTC: of one type, or of any if that is null. */
record Selection(
        Object device, @Nullable String type, LocalDateTime from, LocalDateTime to, boolean newestFirst, long limit) {}
