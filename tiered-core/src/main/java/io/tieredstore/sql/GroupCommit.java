package io.tieredstore.sql;

import io.tieredstore.support.Callers;
import io.tieredstore.support.Combiner;
import io.tieredstore.support.Combiner.Call;
import io.tieredstore.support.Waits;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import org.springframework.dao.DataAccessException;

/**
 * Lets concurrent writes to one database share a commit. Each caller returns after its own write has committed.
 *
 * <p>If a group is refused for what one member did, such as a duplicate key or a locked row, nothing of it is stored and
 * each member writes alone, on its own thread. So only the one at fault fails or waits.
 */
public final class GroupCommit<W> {

    private static final int MAX_GROUP = 1000;
    private static final int MAX_WAITING = 20_000;

    private record Member<W>(W write, Thread caller) {}

    private final Database database;
    private final Executor executor;
    private final BiConsumer<Pool, List<W>> atomicWrite;
    private final Combiner<Member<W>, Boolean> combiner;

    /** {@code atomicWrite} stores all of its list or nothing, on the pool that it is given. */
    public GroupCommit(Database database, Executor executor, BiConsumer<Pool, List<W>> atomicWrite) {
        this.database = database;
        this.executor = executor;
        this.atomicWrite = atomicWrite;
        this.combiner = new Combiner<>("database '" + database.name() + "'", MAX_GROUP, MAX_WAITING, this::send);
    }

    public void write(W write) {
        if (!Waits.join(combiner.submit(new Member<>(write, Thread.currentThread())))) {
            atomicWrite.accept(database.work(), List.of(write));
        }
    }

    // A lone caller saves the hand-over to another thread. No caller is made to write for others.
    private CompletionStage<?> send(List<Call<Member<W>, Boolean>> group) {
        boolean alone = group.size() == 1 && group.get(0).request().caller().equals(Thread.currentThread());
        return CompletableFuture.runAsync(
                () -> commit(group),
                alone
                        ? Runnable::run
                        : Callers.workingFor(group.get(0).request().caller(), executor));
    }

    private void commit(List<Call<Member<W>, Boolean>> group) {
        boolean stored;
        try {
            atomicWrite.accept(
                    database.groups(),
                    group.stream().map(call -> call.request().write()).toList());
            stored = true;
        } catch (DataAccessException e) {
            if (!SqlErrors.wasRefused(e)) {
                throw e;
            }
            stored = false;
        }
        for (var call : group) {
            call.complete(stored);
        }
    }
}
