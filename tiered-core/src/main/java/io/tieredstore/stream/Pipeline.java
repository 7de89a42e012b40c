package io.tieredstore.stream;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Writes any number of messages in bounded memory: a few batches are in flight while the next is prepared. */
final class Pipeline {
    private static final int BATCH_MESSAGES = 2000;
    private static final int BATCH_BYTES = 1 << 20;
    private static final int BATCHES_IN_FLIGHT = 3;

    private final MessageStore store;
    private final Executor executor;
    private final Queue<CompletableFuture<Integer>> inFlight = new ArrayDeque<>();
    private List<Message> batch = new ArrayList<>();
    private int batchBytes;
    private long stored;
    private @Nullable RuntimeException failure;

    private Pipeline(MessageStore store, Executor executor) {
        this.store = store;
        this.executor = executor;
    }

    /**
     * Returns how many there were. If the source or the conversion throws, all earlier ones are stored first.
     *
     * @throws IncompleteAppendException if the store fails
     */
    static <I> long write(
            Iterator<? extends I> source, BiFunction<I, Long, Message> convert, MessageStore store, Executor executor) {
        var pipeline = new Pipeline(store, executor);
        try {
            for (long position = 0; pipeline.failure == null && source.hasNext(); position++) {
                pipeline.add(convert.apply(source.next(), position));
            }
        } catch (RuntimeException badItem) {
            pipeline.finish();
            throw badItem;
        }
        return pipeline.finish();
    }

    private void add(Message message) {
        batch.add(message);
        batchBytes += message.payload().length;
        if (batch.size() == BATCH_MESSAGES || batchBytes >= BATCH_BYTES) {
            send();
        }
    }

    private void send() {
        if (inFlight.size() == BATCHES_IN_FLIGHT) {
            awaitOldest();
        }
        List<Message> leaving = batch;
        batch = new ArrayList<>();
        batchBytes = 0;
        if (failure == null && !leaving.isEmpty()) {
            inFlight.add(CompletableFuture.supplyAsync(
                    () -> {
                        store.write(leaving);
                        return leaving.size();
                    },
                    executor));
        }
    }

    // The stores have timeouts, so this ends.
    private void awaitOldest() {
        try {
            int written = inFlight.remove().join();
            stored += failure == null ? written : 0;
        } catch (CompletionException e) {
            if (failure == null) {
                failure = e.getCause() instanceof RuntimeException cause ? cause : e;
            }
        }
    }

    private long finish() {
        send();
        while (!inFlight.isEmpty()) {
            awaitOldest();
        }
        if (failure != null) {
            throw new IncompleteAppendException(stored, failure);
        }
        return stored;
    }
}
