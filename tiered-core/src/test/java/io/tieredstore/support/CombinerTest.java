package io.tieredstore.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.support.Combiner.Call;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.dao.TransientDataAccessResourceException;

class CombinerTest {

    private final List<List<Call<Integer, Integer>>> batches = new ArrayList<>();
    private final List<CompletableFuture<Boolean>> replies = new ArrayList<>();
    private final Combiner<Integer, Integer> combiner = new Combiner<>("the server", 3, 5, batch -> {
        batches.add(batch);
        replies.add(new CompletableFuture<>());
        return replies.get(replies.size() - 1);
    });

    @Test
    void submit_alone_sendsAtOnceOnTheCallersThread() {
        var echo = new Combiner<Integer, Thread>("echo", 3, 5, batch -> {
            batch.get(0).complete(Thread.currentThread());
            return CompletableFuture.completedFuture(true);
        });

        assertThat(echo.submit(1)).isCompletedWithValue(Thread.currentThread());
        assertThat(echo.submit(2)).isCompletedWithValue(Thread.currentThread());
    }

    @Test
    void submit_whileOneIsInFlight_gathersBoundedBatchesInOrder() {
        List<CompletableFuture<Integer>> calls = submit(6);
        assertThat(batches).hasSize(1);

        IntStream.range(0, 3).forEach(this::answer);

        assertThat(batches)
                .map(batch -> batch.stream().map(Call::request).toList())
                .containsExactly(List.of(0), List.of(1, 2, 3), List.of(4, 5));
        assertThat(calls).map(CompletableFuture::join).containsExactly(0, -1, -2, -3, -4, -5);
    }

    @Test
    void overlapping_sendsHalfOfTheCallers_beforeItWakesTheLastBatch() {
        var calls = new ArrayList<CompletableFuture<Boolean>>();
        var sizes = new ArrayList<Integer>();
        var wokenAtSend = new ArrayList<Long>();
        Combiner<Integer, Boolean> overlapping = Combiner.overlapping("the server", 100, 100, requests -> {
            sizes.add(requests.size());
            wokenAtSend.add(calls.stream().filter(CompletableFuture::isDone).count());
            replies.add(new CompletableFuture<>());
            return replies.get(replies.size() - 1);
        });
        IntStream.range(0, 64).forEach(i -> calls.add(overlapping.submit(i)));

        IntStream.range(0, 3).forEach(i -> replies.get(i).complete(true));

        assertThat(sizes).containsExactly(1, 32, 31);
        assertThat(wokenAtSend).containsExactly(0L, 0L, 1L);
        assertThat(calls).allMatch(call -> call.getNow(false));
    }

    @Test
    void submit_queueFull_isRefusedAtOnce() {
        CompletableFuture<Integer> last = submit(7).get(6);

        assertThatThrownBy(() -> last.getNow(0))
                .hasCauseInstanceOf(TransientDataAccessResourceException.class)
                .hasMessageContaining("5 requests already wait for the server");
    }

    @Test
    void batchFails_onlyItsOpenCallsFail() {
        List<CompletableFuture<Integer>> calls = submit(5);
        answer(0);
        batches.get(1).get(0).complete(7);
        replies.get(1).completeExceptionally(new QueryTimeoutException("late"));
        answer(2);

        assertThat(calls)
                .map(CompletableFuture::isCompletedExceptionally)
                .containsExactly(false, false, true, true, false);
        assertThat(calls.get(4)).isCompletedWithValue(-4);
    }

    @Test
    void senderForgetsACall_itFailsRatherThanHangs() {
        CompletableFuture<Integer> call = combiner.submit(1);
        replies.get(0).complete(true);

        assertThatThrownBy(() -> call.getNow(0)).hasMessageContaining("unanswered");
    }

    @Test
    void senderThrows_aLongQueueDrainsWithoutOverflowingTheStack() {
        var first = new CompletableFuture<Boolean>();
        var failing = new Combiner<Integer, Integer>("the server", 1, 50_000, batch -> {
            if (batch.get(0).request() == 0) {
                return first;
            }
            throw new QueryTimeoutException("down");
        });
        var calls = IntStream.range(0, 20_000).mapToObj(failing::submit).toList();

        first.complete(true);

        assertThat(calls).allMatch(CompletableFuture::isCompletedExceptionally);
    }

    @Test
    void submit_fromManyThreads_answersEachWithOneBatchInFlight() {
        var inFlight = new AtomicInteger();
        var overlaps = new AtomicInteger();
        var shared = new Combiner<Integer, Integer>("the server", 16, 100, batch -> {
            overlaps.addAndGet(inFlight.getAndIncrement());
            return CompletableFuture.runAsync(
                    () -> {
                        batch.forEach(call -> call.complete(-call.request()));
                        inFlight.decrementAndGet();
                    },
                    ForkJoinPool.commonPool());
        });
        ExecutorService threads = Executors.newFixedThreadPool(16);
        try {
            var answers = IntStream.range(0, 5000)
                    .mapToObj(i -> CompletableFuture.supplyAsync(
                            () -> i + Waits.await(shared.submit(i), Duration.ofSeconds(10), "it"), threads))
                    .toList();

            assertThat(answers).map(CompletableFuture::join).containsOnly(0);
            assertThat(overlaps).hasValue(0);
        } finally {
            threads.shutdownNow();
        }
    }

    private List<CompletableFuture<Integer>> submit(int count) {
        return IntStream.range(0, count).mapToObj(combiner::submit).toList();
    }

    private void answer(int batch) {
        batches.get(batch).forEach(call -> call.complete(-call.request()));
        replies.get(batch).complete(true);
    }
}
