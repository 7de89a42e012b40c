package io.tieredstore.monitor;

import io.tieredstore.support.Meters;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.dao.PessimisticLockingFailureException;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.dao.TransientDataAccessException;

/** Tells which repository method a thread is in, and counts the calls that were refused. A call that goes well pays nothing. */
public final class RepositoryCalls {

    private final Meters meters;
    private final Map<String, String> repositoriesByProxyClass = new ConcurrentHashMap<>();
    private final Map<List<String>, LongAdder> refusals = new ConcurrentHashMap<>();

    RepositoryCalls(Meters meters) {
        this.meters = meters;
    }

    public void register(Object proxy, Class<?> repository) {
        repositoriesByProxyClass.put(proxy.getClass().getName(), repository.getSimpleName());
    }

    /** Counts the failure if the store caused it, and the same call may work later. */
    public void failed(Class<?> repository, String method, @Nullable Throwable failure) {
        if (!(failure instanceof TransientDataAccessException)
                || failure instanceof OptimisticLockingFailureException) {
            return;
        }
        String name = repository.getSimpleName() + "." + method;
        String reason = failure instanceof QueryTimeoutException
                ? "timeout"
                : failure instanceof PessimisticLockingFailureException ? "lock" : "unavailable";
        refusals.computeIfAbsent(List.of(name, reason), key -> {
                    var count = new LongAdder();
                    meters.counter(
                            "tiered.refusals",
                            "Calls that failed and may be tried again",
                            count,
                            "method",
                            name,
                            "reason",
                            reason);
                    return count;
                })
                .increment();
    }

    /** The innermost on its stack, which costs some microseconds to read. */
    Optional<String> methodOf(Thread thread) {
        return Arrays.stream(thread.getStackTrace())
                .filter(frame -> repositoriesByProxyClass.containsKey(frame.getClassName()))
                .map(frame -> repositoriesByProxyClass.get(frame.getClassName()) + "." + frame.getMethodName())
                .findFirst();
    }
}
