package io.tieredstore.sample.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/** Checks on the fields of a request. */
public final class Fields {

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
}
