package io.tieredstore.harness;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.List;
import java.util.Locale;

/**
 * The verdict on a run.
 *
 * @param oldestRead the longest that a number had been outdated when a read within the bound gave it
 * @param violations the first few of {@code violationCount}
 */
public record Report(
        long succeeded,
        long refused,
        long unknown,
        int faults,
        Duration oldestRead,
        long violationCount,
        List<Violation> violations) {
    public void assertClean() {
        if (violationCount > 0) {
            throw new AssertionError(toString());
        }
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "%,d operations succeeded, %,d were refused and %,d had no known outcome; %d faults; oldest read %,d ms; %,d violations%s",
                succeeded,
                refused,
                unknown,
                faults,
                oldestRead.toMillis(),
                violationCount,
                violations.stream().map(violation -> "\n  " + violation).collect(joining()));
    }
}
