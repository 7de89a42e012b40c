package io.tieredstore.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The long run: {@code ./mvnw -Psoak}. Every fault comes once, in a seeded order, before any comes again. */
class Soak {
    private static final long OPERATIONS = Long.getLong("operations", 10_000_000);
    private static final int FAULTS = Integer.getInteger("faults", 100);
    private static final int WORKERS = Integer.getInteger("workers", 2);
    private static final int BALLAST = Integer.getInteger("ballast", 1_000_000);

    /** Only the faults whose description has a match of this. */
    private static final Pattern ONLY = Pattern.compile(System.getProperty("only", ""));

    private static final int CHECK_EVERY = 20;

    private final Random random = new Random(Long.getLong("seed", 1));
    private final Deque<Fault> deck = new ArrayDeque<>();
    private int decks;

    @Test
    void load_underEveryFault_keepsEveryPromise() {
        try (Harness harness = Harness.named("soak")
                .workers(WORKERS)
                .ballast(BALLAST)
                .atLeast(OPERATIONS)
                .start()) {
            // The limit ends a run that makes no progress, which then fails.
            int limit = 4 * FAULTS + (int) (OPERATIONS / 10_000);
            for (int injected = 0, checked = 0; injected < limit; ) {
                Fault[] next = draw();
                harness.inject(next);
                injected += next.length;
                // One time in five, the next fault strikes during the recovery.
                if (random.nextInt(5) > 0) {
                    assertThat(harness.awaitProven())
                            .as("recovery from %s", List.of(next))
                            .isTrue();
                    Waits.pause(Duration.ofMillis(random.nextLong(Harness.BOUND.toMillis())));
                }
                if (injected - checked >= CHECK_EVERY || (injected >= FAULTS && checked < FAULTS)) {
                    checked = injected;
                    Report soFar = harness.checkSoFar();
                    harness.log(soFar.toString());
                    if (soFar.violationCount() > 0 || (injected >= FAULTS && soFar.succeeded() >= OPERATIONS)) {
                        break;
                    }
                }
            }
            harness.stopAndCheck().assertClean();
        }
    }

    /** One fault, or at times two with different victims. */
    private Fault[] draw() {
        if (deck.isEmpty()) {
            var all = new ArrayList<>(Faults.all(WORKERS));
            // The Databus takes long over this one, so it comes only once.
            if (decks++ == 0) {
                all.add(Faults.updateAllBallast());
            }
            Collections.shuffle(all, random);
            all.stream().filter(fault -> ONLY.matcher(fault.toString()).find()).forEach(deck::add);
            assertThat(deck).as("faults left that match -Donly=%s", ONLY).isNotEmpty();
        }
        Fault first = deck.remove();
        boolean pair = random.nextInt(3) == 0
                && !deck.isEmpty()
                && !deck.peek().victim().equals(first.victim());
        return pair ? new Fault[] {first, deck.remove()} : new Fault[] {first};
    }
}
