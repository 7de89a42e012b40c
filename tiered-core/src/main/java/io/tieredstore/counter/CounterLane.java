package io.tieredstore.counter;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tieredstore.redis.DurableRedis;
import io.tieredstore.redis.DurableRedis.Reply;
import io.tieredstore.redis.Lanes;
import io.tieredstore.redis.Script;
import io.tieredstore.redis.ScriptFailure;
import io.tieredstore.support.ByteReader;
import io.tieredstore.support.ByteWriter;
import io.tieredstore.support.Chunks;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Takes one entity's operations to Redis, one batch at a time for each key that holds receipts.
 *
 * <p>Each script carries this lane's identity and a rising number. Redis keeps the latest number and its reply as a
 * receipt, so a script that arrives again gets the same reply and changes nothing.
 */
final class CounterLane {

    private static final Script OPERATE = Script.of(CounterLane.class, "operate.lua");
    private static final int LOW_BITS = 27;

    private final DurableRedis redis;
    private final CounterFormat format;
    private final RecentCounts recent;
    private final byte[] sender = Script.argument(UUID.randomUUID());
    private final AtomicLong batches = new AtomicLong();
    private final Lanes<Operation> lanes;

    CounterLane(DurableRedis redis, CounterFormat format, RecentCounts recent) {
        this.redis = redis;
        this.format = format;
        this.recent = recent;
        this.lanes = new Lanes<>(
                redis,
                operation -> format.partitionOf(operation.change.key()),
                operations -> Lanes.inTurn(Step.merge(operations), this::run));
    }

    /** Makes the changes, and tells what came of each. A long list stops at the first part that fails. */
    List<Operation> perform(List<Change> changes) {
        var operations = new ArrayList<Operation>(changes.size());
        changes.forEach(change -> operations.add(new Operation(change)));
        for (List<Operation> part : Chunks.of(operations, DurableRedis.ITEMS_PER_SCRIPT)) {
            if (!perform(part, part.get(0).change.kind() != Change.Kind.READ)) {
                break;
            }
        }
        return operations;
    }

    private boolean perform(List<Operation> part, boolean writes) {
        ScriptFailure failure = writes ? redis.unfitForWrites() : null;
        if (failure == null) {
            failure = lanes.perform(List.copyOf(part));
        }
        boolean reached = true;
        for (int i = 0; i < part.size(); i++) {
            if (failure != null) {
                // A new one, because the lane may yet settle the old.
                part.set(i, new Operation(part.get(i).change).fail(failure));
            } else if (part.get(i).outcome == Operation.Outcome.SEND_ALONE) {
                perform(part.subList(i, i + 1), true);
            }
            reached &= part.get(i).outcome != Operation.Outcome.FAILED;
        }
        return reached;
    }

    private CompletableFuture<?> run(List<Step> steps) {
        var keys = new byte[steps.size() + 1][];
        var encoded = new ByteWriter();
        int writes = 0;
        for (int i = 0; i < steps.size(); i++) {
            Step step = steps.get(i);
            keys[i + 1] = format.partitionKey(format.partitionOf(step.key()));
            encode(step.change(), encoded);
            writes += step.writes() ? 1 : 0;
        }
        keys[0] = format.receiptKey(
                redis.isCluster() ? format.partitionOf(steps.get(0).key()) : 0);
        long askedAt = System.nanoTime();
        byte[] batch = Script.argument(batches.incrementAndGet());
        return redis.run(OPERATE, writes > 0, keys, sender, batch, Script.argument(writes), encoded.toBytes())
                .thenAccept(reply -> settle(steps, reply, askedAt));
    }

    // Each amount is in two parts that Lua's numbers can hold, and says whether another follows.
    private void encode(Change change, ByteWriter out) {
        byte[] id = format.idOf(change.key());
        out.writeByte(change.kind().code)
                .writeByte(id.length >> 8)
                .writeByte(id.length)
                .writeRaw(id);
        for (Change part = change; part != null; part = part.also()) {
            out.writeByte(part.slot())
                    .writeLong(Double.doubleToLongBits((double) (part.amount() >> LOW_BITS)))
                    .writeLong(Double.doubleToLongBits((double) (part.amount() & ((1 << LOW_BITS) - 1))))
                    .writeByte(part.also() == null ? 0 : 1);
        }
    }

    private void settle(List<Step> steps, Reply reply, long askedAt) {
        for (int i = 0; i < steps.size(); i++) {
            Step step = steps.get(i);
            ScriptFailure failure = reply.failure();
            Object found = failure == null ? reply.values().get(i) : null;
            if (found instanceof List<?> error) {
                failure = new ScriptFailure(
                        "Redis answered: " + new String((byte[]) error.get(0), UTF_8), reply.resent(), true, null);
            }
            if (failure == null) {
                Counts counts = found instanceof byte[] values ? Counts.read(new ByteReader(values, 0)) : Counts.ABSENT;
                recent.learn(step, step.settle(counts), askedAt);
            } else {
                step.fail(failure);
                recent.forget(step.key());
            }
        }
    }
}
