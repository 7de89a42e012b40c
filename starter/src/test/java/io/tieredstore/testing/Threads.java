package io.tieredstore.testing;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Runs parts of a test on threads of their own, and so outside the test's transaction. */
public final class Threads {

    private Threads() {}

    public static <T> CompletableFuture<T> start(Supplier<T> task) {
        return CompletableFuture.supplyAsync(task, job -> new Thread(job).start())
                .orTimeout(60, TimeUnit.SECONDS);
    }

    /** Lets all threads go at one moment, and returns their results. */
    public static <T> List<T> together(int count, IntFunction<T> task) {
        var go = new CompletableFuture<Boolean>();
        List<CompletableFuture<T>> running = IntStream.range(0, count)
                .mapToObj(i -> start(() -> {
                    go.join();
                    return task.apply(i);
                }))
                .toList();
        go.complete(true);
        return running.stream().map(CompletableFuture::join).toList();
    }
}
