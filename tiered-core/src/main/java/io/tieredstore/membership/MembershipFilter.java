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
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessResourceFailureException;

/** One filter. Adding a value twice changes nothing, so a resent script needs no receipt. */
public final class MembershipFilter<T> {

    private static final Script PROBE = Script.of(MembershipFilter.class, "probe.lua");
    private static final Comparator<Probe> BY_SHARD = Comparator.comparingInt(probe -> probe.shard);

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

    // The script reads a shard's header once for all its probes, and for many of them its stages too.
    private static List<Probe> byShard(List<Probe> probes) {
        var sorted = new ArrayList<>(probes);
        sorted.sort(BY_SHARD);
        return sorted;
    }

    private final class Lane {
        private final boolean writes;
        private final byte[] operation;
        private final byte[] stages = format.stages();
        private final byte[] generations = Script.argument(layout.generations());
        private final byte[] generationMillis = Script.argument(layout.generationMillis());
        private final byte[] probeBytes = Script.argument(format.probeBytes());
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
            for (List<Probe> part : Chunks.of(byShard(probes), DurableRedis.ITEMS_PER_SCRIPT)) {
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

        private CompletableFuture<?> run(List<Probe> gathered) {
            List<Probe> probes = byShard(gathered);
            var keys = new ArrayList<byte[]>();
            var bits = ByteBuffer.allocate(probes.size() * (Integer.BYTES + format.probeBytes()));
            for (int from = 0, to = 0; from < probes.size(); from = to) {
                int shard = probes.get(from).shard;
                while (to < probes.size() && probes.get(to).shard == shard) {
                    to++;
                }
                for (int generation = 0; generation < layout.generations(); generation++) {
                    keys.add(format.key(shard, generation));
                }
                bits.putInt(to - from);
                probes.subList(from, to).forEach(probe -> bits.put(probe.bits));
            }
            return redis.run(
                            PROBE,
                            writes,
                            keys.toArray(byte[][]::new),
                            operation,
                            stages,
                            generations,
                            generationMillis,
                            probeBytes,
                            Arrays.copyOf(bits.array(), bits.position()))
                    .thenAccept(reply -> {
                        for (int i = 0; i < probes.size(); i++) {
                            probes.get(i).failure = reply.failure();
                            probes.get(i).present = reply.failure() == null
                                    && ((byte[]) reply.values().get(0))[i] == '1';
                        }
                    });
        }
    }
}
