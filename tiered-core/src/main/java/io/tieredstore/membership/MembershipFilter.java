package io.tieredstore.membership;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.Gate;
import io.tieredstore.redis.DurableRedis;
import io.tieredstore.redis.Lanes;
import io.tieredstore.redis.Script;
import io.tieredstore.redis.ScriptFailure;
import io.tieredstore.support.Chunks;
import io.tieredstore.support.Meters;
import io.tieredstore.support.Tier;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessResourceFailureException;

/** One filter. Adding a value twice changes nothing, so a resent script needs no receipt. */
public final class MembershipFilter<T> {

    private static final Script PROBE = Script.of(MembershipFilter.class, "probe.lua");

    private final MemberType<T> type;
    private final DurableRedis redis;
    private final FilterLayout layout;
    private final FilterFormat format;
    private final Gate gate;
    private final Lane adds;
    private final Lane tests;

    public MembershipFilter(MemberType<T> type, Catalog catalog, DurableRedis redis, Meters meters) {
        this.type = type;
        this.redis = redis;
        this.layout = type.register(catalog);
        this.format = new FilterFormat(layout);
        this.gate = catalog.gate(type.name());
        this.adds = new Lane(true, meters);
        this.tests = new Lane(false, meters);
    }

    public void addAll(List<? extends T> values) {
        gate.admitWrite();
        if (!adds.perform(values).stream().allMatch(probe -> probe.present)) {
            throw new DataAccessResourceFailureException(
                    "The filter '" + type.name() + "' has grown as far as it can, and"
                            + " not all values were added. Start one with a larger @Membership(expected) under another name.");
        }
    }

    /** An answer for each value, in their order. */
    public List<Boolean> mightContain(List<? extends T> values) {
        gate.admitRead();
        Tier.SHARED.answered();
        return tests.perform(values).stream().map(probe -> probe.present).toList();
    }

    private final class Lane {
        private final boolean writes;
        private final byte[] operation;
        private final byte[] stages = format.stages();
        private final byte[] generations = Script.argument(layout.generations());
        private final byte[] generationMillis = Script.argument(layout.generationMillis());
        private final LongAdder count = new LongAdder();
        private final Lanes<Probe> lanes =
                new Lanes<>(redis, probe -> probe.shard, probes -> Lanes.inTurn(probes, this::run));

        Lane(boolean writes, Meters meters) {
            String name = writes ? "add" : "test";
            this.writes = writes;
            this.operation = Script.argument(name);
            meters.counter(
                    "tiered.membership.values",
                    "Values added or tested",
                    count,
                    "entity",
                    type.name(),
                    "operation",
                    name);
        }

        List<Probe> perform(List<? extends T> values) {
            var probes = new ArrayList<Probe>(values.size());
            values.forEach(value -> probes.add(format.probe(type.encode(value))));
            count.add(probes.size());
            for (List<Probe> part : Chunks.of(probes, DurableRedis.ITEMS_PER_SCRIPT)) {
                check(lanes.perform(part));
                part.forEach(probe -> check(probe.failure));
            }
            return probes;
        }

        private void check(@Nullable ScriptFailure failure) {
            if (failure != null) {
                throw failure.toException(
                        writes
                                ? "The values may not be in '" + type.name() + "', and are safe to add again"
                                : "The filter '" + type.name() + "' cannot be read");
            }
        }

        private CompletableFuture<?> run(List<Probe> probes) {
            int ring = layout.generations();
            var keys = new byte[probes.size() * ring][];
            Arrays.setAll(keys, i -> format.key(probes.get(i / ring).shard, i % ring));
            var bits = ByteBuffer.allocate(probes.size() * probes.get(0).bits.length);
            probes.forEach(probe -> bits.put(probe.bits));
            return redis.run(PROBE, writes, keys, operation, stages, generations, generationMillis, bits.array())
                    .thenAccept(reply -> {
                        for (int i = 0; i < probes.size(); i++) {
                            probes.get(i).failure = reply.failure();
                            probes.get(i).present = reply.failure() == null
                                    && reply.values().get(i).equals(1L);
                        }
                    });
        }
    }
}
