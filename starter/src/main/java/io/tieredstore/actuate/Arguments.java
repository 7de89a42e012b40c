package io.tieredstore.actuate;

import static io.tieredstore.ops.job.Targets.refusal;

import io.tieredstore.ops.job.Targets;
import java.security.Principal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.boot.actuate.endpoint.SecurityContext;

/** The arguments of one request, all as text, and who made it. What cannot be read is refused with cause and remedy. */
public final class Arguments {

    private static final int MAX_LENGTH = 1000;

    private final Map<String, ?> given;
    private final SecurityContext security;

    Arguments(Map<String, ?> given, SecurityContext security) {
        this.given = given;
        this.security = security;
    }

    /** For the audit trail. */
    String actor() {
        return Optional.ofNullable(security.getPrincipal())
                .map(Principal::getName)
                .orElse("anonymous");
    }

    /** A misspelt argument must not pass for one that was left out: that can mean "all". */
    void allowOnly(Collection<String> names) {
        for (String name : given.keySet()) {
            if (!names.contains(name)) {
                throw refusal(
                        "There is no argument " + Targets.shown(name) + " here.",
                        names.isEmpty() ? "Leave it out." : "Use " + String.join(", ", names) + ".");
            }
        }
    }

    Optional<String> optional(String name) {
        Object value = given.get(name);
        if (value == null && given.containsKey(name)) {
            throw refusal("The argument " + name + " is null.", "Give it a value, or leave it out.");
        }
        if (value != null && (!(value instanceof String text) || text.length() > MAX_LENGTH)) {
            throw refusal(
                    "The argument " + name + " is repeated or too long.",
                    "Give it once, in up to " + MAX_LENGTH + " characters.");
        }
        return Optional.ofNullable((String) value);
    }

    boolean has(String name) {
        return optional(name).isPresent();
    }

    String text(String name) {
        return optional(name).orElseThrow(() -> refusal("The argument " + name + " is missing.", "Add it."));
    }

    long longNumber(String name) {
        return parse(name, Long::parseLong, "a whole number");
    }

    int number(String name) {
        return parse(name, Integer::parseInt, "a whole number up to " + Integer.MAX_VALUE);
    }

    <E extends Enum<E>> E choice(String name, Class<E> type) {
        return parse(
                name,
                text -> Enum.valueOf(type, text.toUpperCase(Locale.ROOT).replace('-', '_')),
                "one of " + EnumSet.allOf(type));
    }

    Instant day(String name) {
        return parse(
                name,
                text -> LocalDate.parse(text).atStartOfDay(ZoneOffset.UTC).toInstant(),
                "a date, such as 2027-01-31");
    }

    <T> T parse(String name, Function<String, T> parser, String expected) {
        String text = text(name);
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
            throw refusal("The argument " + name + " is " + Targets.shown(text) + ".", "Give " + expected + ".");
        }
    }
}
