package io.tieredstore.flow;

import io.tieredstore.catalog.Election;
import io.tieredstore.support.Chore;
import io.tieredstore.support.Waits;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One instance's time with a counter flow. */
final class CounterPasses implements Election.Term {

    /** Passes take at most this part of the time, however many counters there are. */
    private static final int REST_PER_WORK = 4;

    private final FlowSettings flow;
    private final Runnable pass;
    private @Nullable Chore chore;

    CounterPasses(FlowSettings flow, Runnable pass) {
        this.flow = flow;
        this.pass = pass;
    }

    @Override
    public void tick() {
        if (chore == null) {
            chore = Chore.every(flow.interval(), "flow-" + flow.name(), () -> {
                long start = System.nanoTime();
                pass.run();
                Waits.pause(Duration.ofNanos(REST_PER_WORK * (System.nanoTime() - start))
                        .minus(flow.interval()));
            });
        }
    }

    @Override
    public String state() {
        return "";
    }

    @Override
    public void close() {
        if (chore != null) {
            chore.close();
        }
    }
}
