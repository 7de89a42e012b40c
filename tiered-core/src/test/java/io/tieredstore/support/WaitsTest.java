package io.tieredstore.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class WaitsTest {

    @Test
    void pause_afterAStrayWakeUp_lastsItsWholeTime() {
        Duration time = Duration.ofMillis(50);
        LockSupport.unpark(Thread.currentThread());
        long start = System.nanoTime();

        Waits.pause(time);

        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(time);
    }
}
