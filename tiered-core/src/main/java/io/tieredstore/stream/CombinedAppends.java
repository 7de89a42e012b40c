package io.tieredstore.stream;

import io.tieredstore.hbase.HBaseTable;
import io.tieredstore.support.Combiner;
import io.tieredstore.support.Combiner.Call;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Lets concurrent appends to HBase share a request. A server logs a request's regions one after another, so there are a
 * few lanes, each for its own part of the regions, whose waits overlap.
 */
final class CombinedAppends {
    private static final int LANES = 4;
    private static final int MAX_BATCH = 1000;
    private static final int MAX_WAITING = 20_000;

    private final Consumer<List<Message>> write;
    private final Executor executor;
    private final Duration patience;
    private final List<Combiner<Message, Boolean>> lanes = new ArrayList<>();

    CombinedAppends(Consumer<List<Message>> write, Executor executor, Duration writeTimeout) {
        this.write = write;
        this.executor = executor;
        // One timeout for the batch ahead, and one for the caller's own.
        this.patience = writeTimeout.multipliedBy(2);
        for (int lane = 0; lane < LANES; lane++) {
            lanes.add(new Combiner<>("HBase", MAX_BATCH, MAX_WAITING / LANES, this::send));
        }
    }

    void append(Message message) {
        int lane = HBaseTable.saltOf(message.device()) * LANES / HBaseTable.SALTS;
        CompletableFuture<Boolean> call = lanes.get(lane).submit(message);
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
