package io.tieredstore.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.harness.Violation.Rule;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.Locale;
import org.junit.jupiter.api.Test;

/**
 * Shows that the checker notices each missing safeguard: {@code ./mvnw -Psoak -Dtest=Mutants}. The mutants and the
 * control run under the same widened races.
 */
class Mutants {
    private static final Duration LIMIT = Duration.ofSeconds(Long.getLong("seconds", 60));

    @Test
    void library_unchanged_showsNoViolation() {
        try (Harness harness = options("control").start()) {
            race(harness).assertClean();
            harness.stopAndCheck().assertClean();
        }
    }

    @Test
    void lease_takenOut_isCaught() {
        assertCaught(Mutation.LEASE, Rule.STALE_READ, Rule.OWN_WRITE_UNREAD);
    }

    @Test
    void ticket_takenOut_isCaught() {
        assertCaught(Mutation.TICKET, Rule.STALE_READ, Rule.OWN_WRITE_UNREAD);
    }

    @Test
    void visibilityWait_takenOut_isCaught() {
        assertCaught(Mutation.VISIBILITY_WAIT, Rule.STALE_READ);
    }

    @Test
    void dirtyKeys_takenOut_isCaught() {
        assertCaught(Mutation.DIRTY_KEYS, Rule.OWN_WRITE_UNREAD);
    }

    @Test
    void batchIdentity_takenOut_isCaught() {
        assertCaught(Mutation.BATCH_IDENTITY, Rule.UNEXPLAINED_VALUE);
    }

    private static void assertCaught(Mutation mutation, Rule... expected) {
        try (Harness harness = options(mutation.name().toLowerCase(Locale.ROOT))
                .without(mutation)
                .start()) {
            assertThat(race(harness).violations()).extracting(Violation::rule).containsAnyOf(expected);
        }
    }

    private static Harness.Builder options(String name) {
        return Harness.named(name).plainSql(PlainSqlMode.XA);
    }

    /** Delays some loads between their query and their fill, and loses counters' replies, until the first violation. */
    private static Report race(Harness harness) {
        Server.DATABASES.forEach(server -> harness.topology()
                .links(server)
                .forEach(link -> link.delayReplies(0.1, Duration.ofMillis(300), "`version` FROM")));
        for (long start = System.nanoTime(); ; ) {
            harness.inject(Faults.loseReplies(Server.COUNTER_REDIS));
            Report report = harness.checkSoFar();
            long elapsed = System.nanoTime() - start;
            if (report.violationCount() > 0 || elapsed > LIMIT.toNanos()) {
                harness.log("after %.1f s of races: %s".formatted(elapsed / 1e9, report));
                return report;
            }
            Waits.pause(Duration.ofSeconds(1));
        }
    }
}
