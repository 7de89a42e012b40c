package io.tieredstore.model;

import io.tieredstore.support.TieredConfigurationException;
import java.time.Duration;
import org.springframework.format.datetime.standard.DurationFormatterUtils;

/** Reads the times in annotations. */
public final class Durations {

    private Durations() {}

    /** {@code least} and {@code most} are written as the text is. */
    public static Duration parse(String text, String where, String least, String most) {
        RuntimeException cause = null;
        try {
            Duration time = DurationFormatterUtils.detectAndParse(text);
            boolean lacksUnit = !time.isZero() && Character.isDigit(text.charAt(text.length() - 1));
            if (!lacksUnit
                    && time.compareTo(DurationFormatterUtils.detectAndParse(least)) >= 0
                    && time.compareTo(DurationFormatterUtils.detectAndParse(most)) <= 0) {
                return time;
            }
        } catch (IllegalArgumentException | ArithmeticException e) {
            cause = e;
        }
        throw new TieredConfigurationException(
                where + " is '" + text + "'.", "Give a time from " + least + " to " + most + ", with its unit.", cause);
    }
}
