package io.tieredstore.redis;

import static java.util.stream.Collectors.groupingBy;

import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisCommandTimeoutException;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import io.tieredstore.support.Chore;
import io.tieredstore.support.Chunks;
import io.tieredstore.support.Meters;
import io.tieredstore.support.TieredConfigurationException;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;

/**
 * Runs scripts on a Redis that holds data rather than copies. A script that gets no reply is sent again until the
 * timeout, so running it twice must do no harm.
 */
public final class DurableRedis implements AutoCloseable {

    /** Keeps one script from holding Redis for more than some milliseconds. */
    public static final int ITEMS_PER_SCRIPT = 1000;

    private static final Duration COMMAND_TIMEOUT = Duration.ofSeconds(2);
    private static final long RESEND_PAUSE_MILLIS = 10;
    private static final long HEALTHY = Long.MIN_VALUE;
    private static final Pattern PASSING_ERROR =
            Pattern.compile("^(LOADING|BUSY|TRYAGAIN|CLUSTERDOWN|MASTERDOWN|MOVED|ASK)\\b|READONLY");

    /**
     * What came of a script: its values, or else a failure.
     *
     * @param resent whether an earlier copy may have reached Redis too
     */
    public record Reply(List<Object> values, @Nullable ScriptFailure failure, boolean resent) {}

    private final DurableRedisSettings settings;
    private final RedisLink link;
    private final Durability durability;
    private final ScheduledExecutorService resender =
            Executors.newSingleThreadScheduledExecutor(Chore.threads("redis-resend"));
    private final LongAdder scripts = new LongAdder();
    private final LongAdder resends = new LongAdder();
    private volatile long disconnectedSince = HEALTHY;

    /** Refuses a Redis that can lose data. If it is down, that check comes before its first use. */
    public DurableRedis(DurableRedisSettings settings, Meters meters) {
        this.settings = settings;
        this.link = new RedisLink(settings.address(), Collections.min(List.of(settings.timeout(), COMMAND_TIMEOUT)));
        this.durability = new Durability(link, settings.property());
        try {
            durability.checkAtStart();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
        meters.counter("tiered.redis.scripts", "Batches for counters and membership", scripts);
        meters.counter("tiered.redis.resends", "Batches that were sent again for want of a reply", resends);
    }

    /** Why nothing may be written now, if so. */
    public @Nullable ScriptFailure unfitForWrites() {
        TieredConfigurationException fault = durability.fault();
        return fault == null ? null : new ScriptFailure(fault.problem() + " " + fault.remedy(), false, true, null);
    }

    /** Waits for a request that may be queued behind another. Returns why the wait failed, or null. */
    public @Nullable ScriptFailure await(Future<?> request) {
        try {
            Waits.await(request, settings.timeout().plus(COMMAND_TIMEOUT).multipliedBy(2), "Redis");
            return null;
        } catch (DataAccessException e) {
            // Only a full queue fails the request itself, and then it was never sent.
            return new ScriptFailure(String.valueOf(e.getMessage()), e.getCause() != null, false, e.getCause());
        }
    }

    /**
     * Hands the items to {@code send} in as few shares as can be one script each. On a cluster a share has one hash tag,
     * and different tags leave together. Shares that could have the same keys follow one another.
     */
    public <E> CompletableFuture<?> inShares(
            List<E> items, ToIntFunction<E> hashTag, Function<List<E>, CompletableFuture<?>> send) {
        if (!settings.address().isClusterAware()) {
            return inTurn(items, send);
        }
        return CompletableFuture.allOf(items.stream().collect(groupingBy(hashTag::applyAsInt)).values().stream()
                .map(share -> inTurn(share, send))
                .toArray(CompletableFuture<?>[]::new));
    }

    private static <E> CompletableFuture<?> inTurn(List<E> items, Function<List<E>, CompletableFuture<?>> send) {
        CompletableFuture<?> sent = CompletableFuture.completedFuture(true);
        for (List<E> share : Chunks.of(items, ITEMS_PER_SCRIPT)) {
            sent = sent.thenCompose(previous -> send.apply(share));
        }
        return sent;
    }

    /** INFO from each server that takes writes. */
    public List<Properties> info() {
        return link.info("default");
    }

    public boolean isCluster() {
        return link.isCluster();
    }

    /** Runs a script that returns a list. The future ends within about the timeout, and never exceptionally. */
    public CompletableFuture<Reply> run(Script script, boolean writes, byte[][] keys, byte[]... arguments) {
        scripts.increment();
        var request = new Request(script, writes, keys, arguments);
        request.send(false);
        return request.reply;
    }

    /** Waits for a script's values. {@code what} says what could not be done if there are none. */
    public List<Object> valuesOf(CompletableFuture<Reply> reply, String what) {
        ScriptFailure failure = await(reply);
        failure = failure != null ? failure : reply.join().failure();
        if (failure != null) {
            throw failure.toException(what);
        }
        return reply.join().values();
    }

    /** For a script that catches its own errors: the failure that one of them stands for. */
    public ScriptFailure refusal(String error, boolean mayHaveRun) {
        if (error.contains("READONLY")) {
            link.replace();
            return new ScriptFailure("Redis answered: " + error, mayHaveRun, false, null);
        }
        return new ScriptFailure("Redis answered: " + error, mayHaveRun, true, null);
    }

    @Override
    public void close() {
        resender.shutdown();
        durability.close();
        link.close();
    }

    /** One script through all its attempts, of which one runs at a time. */
    private final class Request {
        private final CompletableFuture<Reply> reply = new CompletableFuture<>();
        private final long started = System.nanoTime();
        private final Script script;
        private final boolean writes;
        private final byte[][] keys;
        private final byte[][] arguments;
        private boolean mayHaveRun;

        Request(Script script, boolean writes, byte[][] keys, byte[][] arguments) {
            this.script = script;
            this.writes = writes;
            this.keys = keys;
            this.arguments = arguments;
        }

        void send(boolean withText) {
            RedisClusterAsyncCommands<byte[], byte[]> commands;
            try {
                commands = link.commands();
            } catch (DataAccessException e) {
                waitForConnection();
                return;
            }
            if (!durability.isChecked()) {
                waitForConnection();
                return;
            }
            if (disconnectedSince != HEALTHY) {
                disconnectedSince = HEALTHY;
            }
            ScriptFailure unfit = writes ? unfitForWrites() : null;
            if (unfit != null) {
                fail(unfit.reason(), true, null);
                return;
            }
            if (mayHaveRun && !withText) {
                resends.increment();
            }
            long connectedAt = link.connectedAt();
            try {
                RedisFuture<List<Object>> sent = withText
                        ? commands.eval(script.text(), ScriptOutputType.MULTI, keys, arguments)
                        : commands.evalsha(script.digest(), ScriptOutputType.MULTI, keys, arguments);
                var unused = sent.whenComplete((values, failure) -> {
                    if (failure == null) {
                        reply.complete(new Reply(values, null, mayHaveRun));
                    } else {
                        failed(failure, connectedAt);
                    }
                });
            } catch (RuntimeException e) {
                failed(e, connectedAt);
            }
        }

        // Once Redis has been away for the whole timeout, requests that have nothing to find out fail at once.
        private void waitForConnection() {
            long since = disconnectedSince;
            if (since == HEALTHY || link.connectedAt() - since > 0) {
                since = System.nanoTime();
                disconnectedSince = since;
            }
            resend(mayHaveRun || started - since < 0 ? started : since, "is not connected", null);
        }

        private void failed(Throwable failure, long connectedAt) {
            String message = String.valueOf(failure.getMessage());
            if (failure instanceof RedisNoScriptException) {
                send(true);
                return;
            }
            if (failure instanceof RedisCommandExecutionException) {
                if (!PASSING_ERROR.matcher(message).find()) {
                    fail("Redis answered: " + message, true, failure);
                    return;
                }
            } else if (!message.contains("Commands are rejected")) {
                mayHaveRun = true;
            }
            boolean broken = failure instanceof RedisCommandExecutionException
                    ? message.contains("READONLY")
                    : !(failure instanceof RedisCommandTimeoutException);
            if (broken && connectedAt == link.connectedAt()) {
                link.replace();
            }
            resend(started, "gave no answer (" + message + ")", failure);
        }

        private void resend(long since, String problem, @Nullable Throwable cause) {
            Runnable giveUp = () -> fail(
                    "Redis " + problem + " after " + settings.timeout().toMillis() + " ms. Check " + settings.property()
                            + " and the server.",
                    false,
                    cause);
            try {
                var unused = resender.schedule(
                        () -> {
                            if (System.nanoTime() - since < settings.timeout().toNanos()) {
                                send(false);
                            } else {
                                giveUp.run();
                            }
                        },
                        System.nanoTime() - since < settings.timeout().toNanos() ? RESEND_PAUSE_MILLIS : 0,
                        TimeUnit.MILLISECONDS);
            } catch (RejectedExecutionException e) {
                fail("The application is shutting down.", false, cause);
            }
        }

        private void fail(String reason, boolean lasting, @Nullable Throwable cause) {
            reply.complete(new Reply(List.of(), new ScriptFailure(reason, mayHaveRun, lasting, cause), mayHaveRun));
        }
    }
}
