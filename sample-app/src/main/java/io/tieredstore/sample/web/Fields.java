package io.tieredstore.sample.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Checks on the fields of a request. */
public final class Fields {

    // Lenient only in the offset, which tools write as +08, +0800 or +08:00.
    private static final DateTimeFormatter TIME = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
            .parseLenient()
            .appendOffset("+HH", "Z")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private Fields() {}

    public static <T> T required(String name, @Nullable T value) {
        if (value == null) {
            throw Problem.badRequest("The field '" + name + "' is missing.", "Give it a value.");
        }
        return value;
    }

    public static String text(String name, @Nullable String value, int maxCharacters) {
        String text = required(name, value);
        int characters = text.codePointCount(0, text.length());
        if (text.isBlank() || characters > maxCharacters) {
            throw Problem.badRequest(
                    "The field '" + name + (text.isBlank() ? "' is blank." : "' has " + characters + " characters."),
                    "Write 1 to " + maxCharacters + " characters.");
        }
        if (!UTF_8.newEncoder().canEncode(text)) {
            throw Problem.badRequest(
                    "The field '" + name + "' has half of a surrogate pair.", "Cut text between characters.");
        }
        return text;
    }

    public static Instant time(String name, String value) {
        try {
            return OffsetDateTime.parse(value.replace(' ', 'T'), TIME).toInstant();
        } catch (DateTimeException e) {
            throw Problem.badRequest(
                    "The field '" + name + "' is '" + value + "', which is not an ISO 8601 time with an offset.",
                    "Write it as 2024-05-01T08:30:00Z or 2024-05-01T16:30:00+08:00.");
        }
    }
}
