package io.tieredstore.support;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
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
    public static final class Call<Q, R> extends CompletableFuture<R> {
        private final Q request;

        private Call(Q request) {
            this.request = request;
        }

        public Q request() {
            return request;
        }
    }

    private final String name;
    private final int maxBatch;
    private final int maxWaiting;
    private final Sender<Q, R> sender;
    private final ArrayDeque<Call<Q, R>> waiting = new ArrayDeque<>();
    private boolean inFlight;

    public Combiner(String name, int maxBatch, int maxWaiting, Sender<Q, R> sender) {
        this.name = name;
        this.maxBatch = maxBatch;
        this.maxWaiting = maxWaiting;
        this.sender = sender;
    }

    public CompletableFuture<R> submit(Q request) {
        var call = new Call<Q, R>(request);
        synchronized (waiting) {
            if (inFlight) {
                if (waiting.size() >= maxWaiting) {
                    return CompletableFuture.failedFuture(new TransientDataAccessResourceException(
                            maxWaiting + " requests already wait for " + name + ". Try again later."));
                }
                waiting.add(call);
                return call;
            }
            inFlight = true;
        }
        sendFrom(List.of(call));
        return call;
    }

    // Loops over batches that end at once, such as while disconnected, so that the stack does not grow.
    private void sendFrom(List<Call<Q, R>> first) {
        for (var batch = first; !batch.isEmpty(); batch = next()) {
            CompletableFuture<?> settled = send(batch);
            if (!settled.isDone()) {
                var unused = settled.thenRun(() -> sendFrom(next()));
                return;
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
                if (!call.isDone()) {
                    call.completeExceptionally(
                            failure != null ? failure : new IllegalStateException(name + " left a call unanswered"));
                }
            }
            return true;
        });
    }

    private List<Call<Q, R>> next() {
        synchronized (waiting) {
            int size = Math.min(waiting.size(), maxBatch);
            inFlight = size > 0;
            var batch = new ArrayList<Call<Q, R>>(size);
            while (batch.size() < size) {
                batch.add(waiting.remove());
            }
            return batch;
        }
    }
}
