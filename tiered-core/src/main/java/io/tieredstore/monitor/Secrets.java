package io.tieredstore.monitor;

import java.util.Objects;
import java.util.regex.Pattern;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.util.StringUtils;

/** Keeps passwords out of texts that drivers and servers have written. */
public final class Secrets {

    private static final Pattern IN_URL = Pattern.compile("(?<=://)[^\\s/]*(?=@)");
    private static final Pattern AS_OPTION = Pattern.compile("(?i)(?<=password\\d?=)[^\\s&]+");
    private static final int MAX_REASON = 300;

    private Secrets() {}

    public static String hide(String text) {
        return AS_OPTION.matcher(IN_URL.matcher(text).replaceAll("***")).replaceAll("***");
    }

    /** The root cause, in one short line. */
    public static String reasonOf(Throwable failure) {
        Throwable root = NestedExceptionUtils.getMostSpecificCause(failure);
        String message =
                Objects.requireNonNullElse(root.getMessage(), root.getClass().getSimpleName());
        return StringUtils.truncate(hide(message.lines().findFirst().orElse("")), MAX_REASON);
    }
}
