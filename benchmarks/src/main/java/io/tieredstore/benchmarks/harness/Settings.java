package io.tieredstore.benchmarks.harness;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.springframework.util.StringUtils;

/**
 * The {@code -D} properties of a run. Their defaults are in the module's POM.
 *
 * @param warmUps the most rounds that a contender gets before those that count
 * @param posts the size of the data set
 * @param recordings whether our side runs one more round under the flight recorder
 */
public record Settings(
        List<String> rows,
        long seed,
        int rounds,
        Duration round,
        int warmUps,
        int posts,
        boolean recordings,
        boolean virtualThreads,
        Path output) {

    public static Settings fromSystemProperties() {
        return new Settings(
                List.of(StringUtils.tokenizeToStringArray(text("rows"), ",")),
                number("seed", Long.MIN_VALUE, Long.MAX_VALUE),
                (int) number("rounds", 1, 1000),
                Duration.ofMillis(number("roundMillis", 10, 60_000)),
                (int) number("warmUps", 1, 100),
                (int) number("posts", 10_000, 200_000),
                Boolean.parseBoolean(text("recordings")),
                Boolean.parseBoolean(text("virtualThreads")),
                Path.of(text("output")));
    }

    Settings brief() {
        return new Settings(
                rows, seed, Math.min(rounds, 3), round.dividedBy(10), warmUps, posts, false, virtualThreads, output);
    }

    private static String text(String name) {
        String value = System.getProperty(name);
        if (value == null) {
            throw new IllegalArgumentException("-D" + name + " is not set. Start the benchmarks with ./mvnw -Pbench.");
        }
        return value;
    }

    private static long number(String name, long least, long most) {
        String text = text(name);
        if (text.matches("-?\\d{1,18}") && Long.parseLong(text) >= least && Long.parseLong(text) <= most) {
            return Long.parseLong(text);
        }
        throw new IllegalArgumentException(
                "-D" + name + " is '" + text + "'. Give a whole number from " + least + " to " + most + ".");
    }
}
