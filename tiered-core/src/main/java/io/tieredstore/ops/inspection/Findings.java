package io.tieredstore.ops.inspection;

import static java.util.stream.Collectors.joining;

import io.tieredstore.monitor.Secrets;
import java.sql.SQLSyntaxErrorException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.dao.TransientDataAccessException;

/** Collects the findings of one inspection, from any thread. */
final class Findings {

    private static final int EXAMPLES = 3;

    private final Queue<Finding> found = new ConcurrentLinkedQueue<>();

    void add(Finding.Severity severity, String check, String subject, String problem, String remedy) {
        found.add(new Finding(severity, check, subject, problem, remedy));
    }

    void critical(String check, String subject, String problem, String remedy) {
        add(Finding.Severity.CRITICAL, check, subject, problem, remedy);
    }

    void warning(String check, String subject, String problem, String remedy) {
        add(Finding.Severity.WARNING, check, subject, problem, remedy);
    }

    void info(String check, String subject, String problem, String remedy) {
        add(Finding.Severity.INFO, check, subject, problem, remedy);
    }

    /** Runs a check. If it fails, that is a finding too, and the others go on. */
    void attempt(String what, String subject, Runnable check) {
        try {
            check.run();
        } catch (RuntimeException e) {
            warning(
                    "incomplete",
                    subject,
                    "The check of " + what + " failed: " + withoutValues(e),
                    "Mend that cause, which another finding may explain, and inspect again.");
        }
    }

    // The text of a failed conversion quotes the value.
    private static String withoutValues(RuntimeException failure) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
        return failure instanceof TransientDataAccessException || cause instanceof SQLSyntaxErrorException
                ? Secrets.reasonOf(failure)
                : cause.getClass().getSimpleName();
    }

    List<Finding> worstFirst() {
        return found.stream()
                .distinct()
                .sorted(Comparator.comparing(Finding::severity)
                        .thenComparing(Finding::check)
                        .thenComparing(Finding::subject))
                .toList();
    }

    /** A few of the items, so that thousands of tables with one fault make one short finding. */
    static String some(Collection<?> items) {
        String first =
                items.stream().map(Object::toString).sorted().limit(EXAMPLES).collect(joining(", "));
        return items.size() <= EXAMPLES ? first : first + " and " + number(items.size() - EXAMPLES) + " more";
    }

    static String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }
}
