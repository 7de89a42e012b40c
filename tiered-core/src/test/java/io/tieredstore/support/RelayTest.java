package io.tieredstore.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.util.ArrayList;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class RelayTest {

    private final Relay relay = new Relay();

    @Test
    void crowd_someOfWhomHaveGivenUp_allGetTheirOwnAnswers() throws Exception {
        var answers = new ArrayList<Relay.Answer<Integer>>();
        var results = new ArrayList<CompletableFuture<Integer>>();
        var threads = new ArrayList<Thread>();
        for (int i = 0; i < 100; i++) {
            var answer = new Relay.Answer<Integer>(relay);
            answers.add(answer);
            if (i % 3 == 0) {
                assertThatThrownBy(() -> answer.get(1, TimeUnit.NANOSECONDS)).isInstanceOf(TimeoutException.class);
            }
            results.add(CompletableFuture.supplyAsync(answer::join, task -> {
                threads.add(new Thread(task));
                threads.get(threads.size() - 1).start();
            }));
        }
        await().until(() -> threads.stream().allMatch(thread -> LockSupport.getBlocker(thread) != null));

        IntStream.range(0, 100).forEach(i -> answers.get(i).complete(i));

        for (int i = 0; i < 100; i++) {
            assertThat(results.get(i).get(10, TimeUnit.SECONDS)).isEqualTo(i);
        }
    }

    // A thread that is not woken looks by itself after 50 ms, so these would take 50 s.
    @Test
    @Timeout(20)
    void turns_thousandsInARow_loseNoWakeUp() throws Exception {
        var asked = new LinkedBlockingQueue<Relay.Answer<Integer>>();
        Runnable caller = () -> IntStream.range(0, 1000).forEach(i -> {
            var answer = new Relay.Answer<Integer>(relay);
            asked.add(answer);
            assertThat(answer.join()).isEqualTo(i);
        });
        var callers = Stream.generate(() -> CompletableFuture.runAsync(caller, task -> new Thread(task).start()))
                .limit(8)
                .toList();
        for (int i = 0; i < 1000; i++) {
            var batch = new ArrayList<Relay.Answer<Integer>>();
            while (batch.size() < callers.size()) {
                batch.add(asked.take());
            }
            for (var answer : batch) {
                answer.complete(i);
            }
        }
        callers.forEach(CompletableFuture::join);
    }

    @Test
    void get_interrupted_throwsAsAnyFutureDoes() {
        Thread.currentThread().interrupt();

        assertThatThrownBy(() -> new Relay.Answer<>(relay).get(1, TimeUnit.MINUTES))
                .isInstanceOf(InterruptedException.class);
        assertThat(Thread.interrupted()).isFalse();
    }
}
