package io.tieredstore.redis;

import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.api.async.RedisAsyncCommands;
import io.tieredstore.support.Chore;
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
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.QueryTimeoutException;

/**
 * Runs scripts on a Redis that holds data rather than copies. A script that gets no reply, or whose changes do not reach
 * the replicas, is sent again until the timeout, so running it twice must do no harm. One that writes must write something
 * even then, since Redis waits for replicas only up to a connection's own last write.
 */
public final class DurableRedis implements AutoCloseable {

    /** Keeps one script from holding Redis for more than some milliseconds. */
    public static final int ITEMS_PER_SCRIPT = 1000;

    private static final Duration COMMAND_TIMEOUT = Duration.ofSeconds(2);
    private static final long RESEND_PAUSE_MILLIS = 10;

    // Counted in steps, so that a pause of this JVM is not taken for the server's.
    private static final Duration STEP = Duration.ofMillis(100);
    private static final int STEPS_UNTIL_PROBE = 1;
    private static final int STEPS_FOR_A_SILENT_SERVER = 8;

    private static final long CONFIRMATION_NANOS = Duration.ofSeconds(3).toNanos();
    private static final Pattern PASSING_ERROR =
            Pattern.compile("^(LOADING|BUSY|CLUSTERDOWN|MASTERDOWN)\\b|READONLY|NOREPLICAS");

    /**
     * What came of a script: its values, or else a failure.
     *
     * @param resent whether an earlier copy may have reached Redis too
     */
    public record Reply(List<Object> values, @Nullable ScriptFailure failure, boolean resent) {}

    private final DurableRedisSettings settings;
    private final long openedAt = System.nanoTime();
    private final Duration longestWait;
    private final RedisLink link;
    private final Durability durability;

    /** Whether there is no failover to wait for, and the application has not asked for patience. */
    private final boolean impatient;

    private final ScheduledExecutorService resender =
            Executors.newSingleThreadScheduledExecutor(Chore.threads("redis-resend"));
    private final LongAdder scripts = new LongAdder();
    private final LongAdder resends = new LongAdder();

    /** Refuses a Redis that can lose data. If it is down, that check comes before its first use. */
    public DurableRedis(DurableRedisSettings settings, Meters meters) {
        this.settings = settings;
        this.longestWait = settings.timeout().plus(COMMAND_TIMEOUT).multipliedBy(2);
        this.link = new RedisLink(settings.address(), Collections.min(List.of(settings.timeout(), COMMAND_TIMEOUT)));
        this.impatient = settings.timeoutIsDefault() && link.isSingle();
        this.durability = new Durability(link, settings.property());
        try {
            durability.checkAtStart();
        } catch (RuntimeException e) {
            close();
            throw e;
        }
        meters.gauge(
                "tiered.redis.up",
                "1 while every primary of the counters' Redis answers",
                () -> durability.areAllServing() ? 1 : 0);
        meters.counter("tiered.redis.scripts", "Batches for counters and membership", scripts);
        meters.counter("tiered.redis.resends", "Batches that were sent again for want of a reply", resends);
        meters.gauge(
                "tiered.redis.replicas",
                "Replicas that have each acknowledged change, on the primary with the fewest",
                () -> link.primaries().stream()
                        .mapToInt(this::replicasFor)
                        .min()
                        .orElse(0));
    }

    /** Why nothing may be written now, if so. */
    public @Nullable ScriptFailure unfitForWrites() {
        TieredConfigurationException fault = durability.fault();
        return fault == null ? null : new ScriptFailure(String.valueOf(fault.getMessage()), false, true, null);
    }

    /** Waits for a request that may be queued behind another. Returns why the wait failed, or null. */
    @Nullable
    ScriptFailure await(Future<?> request) {
        try {
            if (impatient) {
                awaitWhileAnswering(request);
            } else {
                Waits.await(request, longestWait, "Redis");
            }
            return null;
        } catch (DataAccessException e) {
            // Only a full queue fails the request itself, and then it was never sent.
            return new ScriptFailure(String.valueOf(e.getMessage()), e.getCause() != null, false, e.getCause());
        }
    }

    private void awaitWhileAnswering(Future<?> request) {
        for (int step = 1; ; step++) {
            try {
                Waits.await(request, STEP, "Redis");
                return;
            } catch (QueryTimeoutException e) {
                RedisServer server = link.primaryOf(0);
                if (server != null && step == STEPS_UNTIL_PROBE) {
                    server.probeSoon();
                }
                if ((step >= STEPS_FOR_A_SILENT_SERVER && !isServing(server)) || step >= longestWait.dividedBy(STEP)) {
                    throw new QueryTimeoutException(
                            "No answer from Redis within "
                                    + STEP.multipliedBy(step).toMillis() + " ms",
                            e.getCause());
                }
            }
        }
    }

    private static boolean isServing(@Nullable RedisServer server) {
        return server != null && server.serving() != null;
    }

    /** INFO from each server that takes writes. */
    public List<Properties> info() {
        return link.info();
    }

    public boolean isCluster() {
        return link.isCluster();
    }

    /** Runs a script that returns a list. The future ends within about the timeout, and never exceptionally. */
    public CompletableFuture<Reply> run(Script script, boolean writes, byte[][] keys, byte[]... arguments) {
        scripts.increment();
        var request = new Request(script, writes, keys, arguments);
        request.send(link.primaryOf(request.slot), false, false);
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

    private int replicasFor(RedisServer server) {
        Integer fixed = settings.replicas();
        return fixed != null ? fixed : server.expectedReplicas();
    }

    // Once confirmed, replicas stand in for the majority: one that is promoted goes missing.
    private boolean isConfirmed(int replicas) {
        return link.confirmedAt() - (replicas > 0 ? openedAt : System.nanoTime() - CONFIRMATION_NANOS) >= 0;
    }

    @Override
    public void close() {
        resender.shutdown();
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
        private final int slot;
        private boolean mayHaveRun;

        Request(Script script, boolean writes, byte[][] keys, byte[][] arguments) {
            this.script = script;
            this.writes = writes;
            this.keys = keys;
            this.arguments = arguments;
            this.slot = link.slotOf(keys[0]);
        }

        /** {@code asking} says that the slot is on its way to this server, which has the keys already. */
        void send(@Nullable RedisServer server, boolean asking, boolean withText) {
            RedisSession session = server == null ? null : server.serving();
            if (server == null || session == null) {
                waitFor(link.downSince(server), link.problemOf(server));
                return;
            }
            if (writes && !mayWrite(server, session.info())) {
                return;
            }
            if (mayHaveRun && !withText) {
                resends.increment();
            }
            try {
                RedisAsyncCommands<byte[], byte[]> commands = session.commands();
                if (asking) {
                    // If another command slips in between, this one is only redirected once more.
                    var unused = commands.asking();
                }
                RedisFuture<List<Object>> sent = withText
                        ? commands.eval(script.text(), ScriptOutputType.MULTI, keys, arguments)
                        : commands.evalsha(script.digest(), ScriptOutputType.MULTI, keys, arguments);
                var unused = sent.whenComplete((values, failure) -> {
                    if (failure == null) {
                        acknowledge(server, session, values);
                    } else {
                        failed(server, asking, failure);
                    }
                });
            } catch (RuntimeException e) {
                failed(server, asking, e);
            }
        }

        // A change that could not be acknowledged is better not sent, so that its caller knows the outcome.
        private boolean mayWrite(RedisServer server, ServerInfo info) {
            TieredConfigurationException fault = durability.faultOf(info);
            int replicas = replicasFor(server);
            if (fault != null) {
                fail(String.valueOf(fault.getMessage()), true, null);
            } else if (info.replicas() < replicas) {
                waitFor(
                        server.replicasChangedAt(),
                        "has " + info.replicas() + " replicas in step where tiered.counters.replicas needs "
                                + replicas);
            } else if (settings.replicas() == null && !isConfirmed(replicas)) {
                long since = link.confirmedAt() - server.replicasChangedAt() > 0
                        ? link.confirmedAt()
                        : server.replicasChangedAt();
                waitFor(since, "is not confirmed as the primary by a majority of its sentinels or its cluster");
            } else {
                return true;
            }
            return false;
        }

        private void acknowledge(RedisServer server, RedisSession session, List<Object> values) {
            int replicas = writes ? replicasFor(server) : 0;
            var answer = new Reply(values, null, mayHaveRun);
            if (replicas == 0) {
                reply.complete(answer);
                return;
            }
            var unused = session.replicated(replicas).whenComplete((confirmed, failure) -> {
                // One that has joined since the last probe can be promoted too.
                int needed = failure != null || settings.replicas() != null
                        ? replicas
                        : Math.max(replicas, confirmed.inStep());
                if (failure == null && confirmed.replicas() >= needed) {
                    reply.complete(answer);
                } else {
                    mayHaveRun = true;
                    server.probeSoon();
                    resend(started, "did not get the change to " + needed + " replicas", failure);
                }
            });
        }

        // Once a fault has lasted for the whole timeout, requests that have nothing to find out fail at once.
        private void waitFor(long faultSince, String problem) {
            resend(mayHaveRun || started - faultSince < 0 ? started : faultSince, problem, null);
        }

        private void failed(RedisServer server, boolean asking, Throwable failure) {
            String message = String.valueOf(failure.getMessage());
            if (failure instanceof RedisNoScriptException) {
                send(server, asking, true);
                return;
            }
            if (!(failure instanceof RedisCommandExecutionException)) {
                mayHaveRun |= !message.contains("Commands are rejected");
                server.probeSoon();
            } else if (!asking && message.startsWith("ASK ")) {
                follow(message, server);
                return;
            } else if (PASSING_ERROR.matcher(message).find()) {
                server.probeSoon();
            } else if (!link.isRedirection(failure, slot)) {
                fail("Redis answered: " + message, true, failure);
                return;
            }
            resend(started, "gave no answer (" + message + ")", failure);
        }

        private void follow(String redirection, RedisServer from) {
            try {
                send(link.targetOf(redirection, from), true, false);
            } catch (RuntimeException e) {
                fail("Redis answered: " + redirection, false, e);
            }
        }

        private void resend(long since, String problem, @Nullable Throwable cause) {
            // Before the caller stops waiting, so that it learns that nothing was sent.
            Duration limit = impatient && !isServing(link.primaryOf(slot))
                    ? STEP.multipliedBy(STEPS_FOR_A_SILENT_SERVER - 1)
                    : settings.timeout();
            BooleanSupplier inTime = () -> System.nanoTime() - since < limit.toNanos();
            Runnable next = () -> {
                if (inTime.getAsBoolean()) {
                    send(link.primaryOf(slot), false, false);
                } else {
                    fail(
                            "After " + limit.toMillis() + " ms, Redis " + problem + ". Check " + settings.property()
                                    + " and the server.",
                            false,
                            cause);
                }
            };
            try {
                var unused =
                        resender.schedule(next, inTime.getAsBoolean() ? RESEND_PAUSE_MILLIS : 0, TimeUnit.MILLISECONDS);
            } catch (RejectedExecutionException e) {
                fail("The application is shutting down.", false, cause);
            }
        }

        private void fail(String reason, boolean lasting, @Nullable Throwable cause) {
            reply.complete(new Reply(List.of(), new ScriptFailure(reason, mayHaveRun, lasting, cause), mayHaveRun));
        }
    }
}
