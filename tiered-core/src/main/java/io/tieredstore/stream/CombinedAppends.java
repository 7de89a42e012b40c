package io.tieredstore.stream;

import io.tieredstore.support.Combiner;
import io.tieredstore.support.Combiner.Call;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Lets concurrent appends to HBase share a request. */
final class CombinedAppends {
    private static final int MAX_BATCH = 1000;
    private static final int MAX_WAITING = 20_000;

    private final Consumer<List<Message>> write;
    private final Executor executor;
    private final Duration patience;
    private final Combiner<Message, Boolean> combiner;

    CombinedAppends(Consumer<List<Message>> write, Executor executor, Duration writeTimeout) {
        this.write = write;
        this.executor = executor;
        // One timeout for the batch ahead, and one for the caller's own.
        this.patience = writeTimeout.multipliedBy(2);
        this.combiner = new Combiner<>("HBase", MAX_BATCH, MAX_WAITING, this::send);
    }

    void append(Message message) {
        CompletableFuture<Boolean> call = combiner.submit(message);
        try {
            Waits.await(call, patience, "HBase");
        } catch (RuntimeException e) {
            // A server that comes back should not have to work through what nobody waits for.
            call.cancel(false);
            throw e;
        }
    }

    private CompletionStage<?> send(List<Call<Message, Boolean>> batch) {
        return CompletableFuture.runAsync(
                () -> {
                    write.accept(batch.stream()
                            .filter(call -> !call.isDone())
                            .map(Call::request)
                            .toList());
                    batch.forEach(call -> call.complete(true));
                },
                executor);
    }
}
