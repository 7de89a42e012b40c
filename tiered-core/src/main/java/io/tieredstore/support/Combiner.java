package io.tieredstore.support;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.TransientDataAccessResourceException;

/**
 * Gathers the requests that arrive while one is in flight, and sends them as one.
 *
 * <p>A lone caller sends at once, on its own thread. Whichever thread finishes a batch sends the next, so there is no
 * timer and no dispatcher. A request never joins a batch that has left, so it sees all that happened before it.
 */
public final class Combiner<Q, R> {

    /** Sends a batch and answers each call. Calls still open when the returned stage ends get its failure. */
    @FunctionalInterface
    public interface Sender<Q, R> {
        CompletionStage<?> send(List<Call<Q, R>> batch);
    }

    /** One caller's request and its eventual answer. */
    public static final class Call<Q, R> extends Relay.Answer<R> {
        private final Q request;

        private Call(Q request, Relay relay) {
            super(relay);
            this.request = request;
        }

        public Q request() {
            return request;
        }
    }

    // Below this, a second round trip costs more than the overlap gains.
    private static final int LEAST_HALF = 16;

    private static final int CROWD = 16;

    private final String name;
    private final int maxBatch;
    private final int maxWaiting;
    private final Sender<Q, R> sender;
    private final ArrayDeque<Call<Q, R>> waiting = new ArrayDeque<>();
    private final Relay relay = new Relay();

    // If the combiner overlaps, what every call gets once its batch has ended.
    private final @Nullable R commonAnswer;

    /** The size of the batch that is under way. */
    private int inFlight;

    public Combiner(String name, int maxBatch, int maxWaiting, Sender<Q, R> sender) {
        this(name, maxBatch, maxWaiting, sender, null);
    }

    /**
     * For requests that keep the server busy, and that carry their own answers. The callers take turns in two halves:
     * the server works on one while the other is woken.
     */
    public static <Q> Combiner<Q, Boolean> overlapping(
            String name, int maxBatch, int maxWaiting, Function<List<Q>, CompletionStage<?>> sender) {
        return new Combiner<Q, Boolean>(
                name,
                maxBatch,
                maxWaiting,
                batch -> sender.apply(batch.stream().map(Call::request).toList()),
                true);
    }

    private Combiner(String name, int maxBatch, int maxWaiting, Sender<Q, R> sender, @Nullable R commonAnswer) {
        this.commonAnswer = commonAnswer;
        this.name = name;
        this.maxBatch = maxBatch;
        this.maxWaiting = maxWaiting;
        this.sender = sender;
    }

    public CompletableFuture<R> submit(Q request) {
        var call = new Call<Q, R>(request, relay);
        synchronized (waiting) {
            if (inFlight > 0) {
                if (waiting.size() >= maxWaiting) {
                    return CompletableFuture.failedFuture(new TransientDataAccessResourceException(
                            maxWaiting + " requests already wait for " + name + ". Try again later."));
                }
                waiting.add(call);
                call.inCrowd = waiting.size() + inFlight >= CROWD;
                return call;
            }
            inFlight = 1;
        }
        sendFrom(List.of(call));
        return call;
    }

    // Loops over batches that end at once, such as while disconnected, so that the stack does not grow.
    private void sendFrom(List<Call<Q, R>> first) {
        for (var batch = first; !batch.isEmpty(); batch = next(batch)) {
            CompletableFuture<?> settled = send(batch);
            if (!settled.isDone()) {
                List<Call<Q, R>> sent = batch;
                var unused = settled.thenRun(() -> {
                    sendFrom(next(sent));
                    wake(sent);
                });
                return;
            }
            wake(batch);
        }
    }

    private void wake(List<Call<Q, R>> batch) {
        if (commonAnswer != null) {
            for (Call<Q, R> call : batch) {
                call.complete(commonAnswer);
            }
        }
    }

    private CompletableFuture<?> send(List<Call<Q, R>> batch) {
        CompletableFuture<?> sent;
        try {
            sent = sender.send(batch).toCompletableFuture();
        } catch (RuntimeException | Error e) {
            sent = CompletableFuture.failedFuture(e);
        }
        return sent.handle((result, failure) -> {
            for (Call<Q, R> call : batch) {
                if (!call.isDone() && (failure != null || commonAnswer == null)) {
                    call.completeExceptionally(
                            failure != null ? failure : new IllegalStateException(name + " left a call unanswered"));
                }
            }
            return true;
        });
    }

    private List<Call<Q, R>> next(List<Call<Q, R>> finished) {
        synchronized (waiting) {
            int size = Math.min(waiting.size(), maxBatch);
            if (commonAnswer != null) {
                size = Math.min(size, Math.max(LEAST_HALF, (waiting.size() + finished.size() + 1) / 2));
            }
            inFlight = size;
            var batch = new ArrayList<Call<Q, R>>(size);
            while (batch.size() < size) {
                batch.add(waiting.remove());
            }
            return batch;
        }
    }
}
