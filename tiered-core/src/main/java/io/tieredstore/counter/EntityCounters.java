package io.tieredstore.counter;

import static java.util.Objects.requireNonNull;

import io.tieredstore.annotation.Counter;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.Gate;
import io.tieredstore.model.Attribute;
import io.tieredstore.model.Durations;
import io.tieredstore.model.EntityModel;
import io.tieredstore.model.Keys;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.redis.DurableRedis;
import io.tieredstore.sql.JoinedTransaction;
import io.tieredstore.sql.Transactions;
import io.tieredstore.support.Meters;
import io.tieredstore.support.Tier;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * The counters of one entity. Inside a transaction a change waits for the commit, and that transaction's reads include
 * it.
 */
public final class EntityCounters<T> {

    /** An entity's counters are in this many keys, whose hash tags are their numbers. */
    public static final int PARTITIONS = CounterFormat.PARTITIONS;

    private final EntityModel<T> model;
    private final Attribute id;
    private final String keyPrefix;
    private final List<CounterField> fields;
    private final Transactions transactions;
    private final RecentCounts recent;
    private final CounterLane lane;
    private final CounterScan scan;
    private final Outcomes outcomes;
    private final Gate gate;
    private final List<String> slots;
    private final LongAdder localReads = new LongAdder();
    private final LongAdder redisReads = new LongAdder();
    private final LongAdder writes = new LongAdder();

    public EntityCounters(
            String name,
            EntityModel<T> model,
            Catalog catalog,
            Transactions transactions,
            DurableRedis redis,
            Meters meters) {
        this.model = model;
        this.id = ShardedEntity.findId(model);
        this.transactions = transactions;
        this.recent = new RecentCounts(Collections.min(
                model.counters().stream().map(EntityCounters::maxAge).toList()));
        CounterLayout layout = CounterLayout.register(catalog, name, id, model.counters());
        this.fields = model.counters().stream()
                .map(field -> new CounterField(
                        field, layout.slotOf(field), settings(field).floorAtZero()))
                .toList();
        this.keyPrefix = layout.prefix();
        this.slots = layout.slots();
        this.gate = catalog.gate(name);
        var format = new CounterFormat(layout.prefix(), layout.keyType());
        this.lane = new CounterLane(redis, format, recent);
        this.scan = new CounterScan(name, redis, format);
        this.outcomes = new Outcomes(name, layout);
        Map.of("local", localReads, "redis", redisReads)
                .forEach((tier, count) -> meters.counter(
                        "tiered.counters.reads", "Keys whose counters were read", count, "entity", name, "tier", tier));
        meters.counter("tiered.counters.writes", "Changes to counters that were asked for", writes, "entity", name);
    }

    private static Counter settings(Attribute field) {
        return requireNonNull(field.annotation(Counter.class));
    }

    private static Duration maxAge(Attribute field) {
        return Durations.parse(settings(field).maxAge(), "The maxAge of " + field.label(), "0s", "1d");
    }

    /** The start of every key that it has in Redis. */
    public String keyPrefix() {
        return keyPrefix;
    }

    public void clearLocal() {
        recent.clear();
    }

    public List<CounterField> fields() {
        return fields;
    }

    /** The entities with their present counters, in one round trip for each thousand. */
    public List<T> fill(List<T> entities) {
        List<Counts> counts = read(entities.stream().map(this::keyOf).toList());
        var filled = new ArrayList<T>(entities.size());
        for (int i = 0; i < entities.size(); i++) {
            filled.add(with(entities.get(i), counts.get(i)));
        }
        return filled;
    }

    public T with(T entity, Counts counts) {
        var values = new long[fields.size()];
        Arrays.setAll(values, i -> counts.get(fields.get(i).slot()));
        return model.withCounters(entity, values);
    }

    private Object keyOf(T entity) {
        return requireNonNull(model.get(entity, id));
    }

    /** The counts of these keys, in their order. */
    public List<Counts> read(List<?> keys) {
        return read(keys, transactions.forReading());
    }

    private List<Counts> read(List<?> keys, @Nullable JoinedTransaction joined) {
        var found = new HashMap<Object, Counts>();
        var reads = new ArrayList<Change>();
        boolean cached = gate.admitRead() && joined == null;
        for (Object key : keys) {
            Counts known = !Keys.isStorable(key) ? Counts.ABSENT : cached ? recent.get(key) : null;
            if (found.put(key, known == null ? Counts.ABSENT : known) == null && known == null) {
                reads.add(Change.of(Change.Kind.READ, key));
            }
        }
        localReads.add(found.size() - (long) reads.size());
        redisReads.add(reads.size());
        if (!reads.isEmpty()) {
            Tier.SHARED.answered();
        }
        outcomes.check(lane.perform(reads), false).forEach(read -> found.put(read.change.key(), read.after));
        if (joined != null) {
            found.replaceAll(pending(joined)::applyTo);
        }
        var counts = new ArrayList<Counts>(keys.size());
        keys.forEach(key -> counts.add(found.get(key)));
        return counts;
    }

    /** Returns this call's own new value. Inside a transaction that is a forecast. */
    public long increment(CounterField field, Object key, long delta) {
        return write(List.of(field.increment(storable(key), delta)))
                .get(0)
                .after
                .get(field.slot());
    }

    public Map<Object, Long> increment(CounterField field, Map<?, Long> deltas) {
        var changes = new ArrayList<Change>(deltas.size());
        deltas.forEach((key, delta) -> changes.add(field.increment(storable(key), delta)));
        var values = new LinkedHashMap<Object, Long>();
        write(changes).forEach(done -> values.put(done.change.key(), done.after.get(field.slot())));
        return values;
    }

    public void set(CounterField field, Map<?, Long> values) {
        var changes = new ArrayList<Change>(values.size());
        values.forEach((key, value) -> changes.add(field.set(storable(key), value)));
        write(changes);
    }

    /** Stores the values that these entities have in their counter fields, each entity's in one step. */
    public void setAll(List<T> entities) {
        var changes = new ArrayList<Change>(entities.size());
        for (T entity : entities) {
            Object key = model.get(entity, id);
            Assert.notNull(key, "The id must not be null");
            Change change = null;
            for (int i = fields.size() - 1; i >= 0; i--) {
                Long value = (Long) model.get(entity, fields.get(i).attribute());
                change = fields.get(i)
                        .set(storable(key), value == null ? 0 : value)
                        .and(change);
            }
            changes.add(requireNonNull(change));
        }
        write(changes);
    }

    /** Gives each key a record of zeros unless it has one, and returns the counts that they had before. */
    public List<Counts> create(List<?> keys) {
        return write(keys.stream()
                        .map(key -> Change.of(Change.Kind.CREATE, storable(key)))
                        .toList())
                .stream()
                .map(done -> done.before)
                .toList();
    }

    /** {@code rowsAreGone} says that MySQL has deleted the entities, or will at the commit. */
    public void delete(Collection<?> keys, boolean rowsAreGone) {
        if (!rowsAreGone) {
            gate.admitWrite();
        }
        List<Change> changes = keys.stream()
                .filter(Keys::isStorable)
                .distinct()
                .map(key -> Change.of(Change.Kind.DELETE, key))
                .toList();
        JoinedTransaction joined = transactions.forWriting();
        if (joined == null) {
            send(changes, rowsAreGone);
        } else {
            joined.onSavepointRollback(pending(joined).add(changes));
        }
    }

    /** The counters' names by their slots, with those that only other releases have. */
    public List<String> slots() {
        return slots;
    }

    /** Gives each key these values by slot, or no record if they are empty, whatever the entity's mode. */
    public void overwrite(Map<Object, long[]> values) {
        var changes = new ArrayList<Change>(values.size());
        values.forEach((key, bySlot) -> {
            Change change = null;
            for (int slot = bySlot.length - 1; slot >= 0; slot--) {
                change = new Change(Change.Kind.SET, key, slot, bySlot[slot], change);
            }
            changes.add(change == null ? Change.of(Change.Kind.DELETE, key) : change);
        });
        send(changes, false);
    }

    /** Every key that has a record, as committed. */
    public Stream<Map.Entry<Object, Counts>> scan() {
        return scan.records();
    }

    /** Refuses a scan or count by the application while the entity is off. */
    public void admitScan() {
        gate.admitRead();
    }

    public long count() {
        Tier.SHARED.answered();
        return scan.count();
    }

    private Object storable(Object key) {
        return requireNonNull(id.toStored(key));
    }

    private List<Operation> write(List<Change> changes) {
        gate.admitWrite();
        JoinedTransaction joined = transactions.forWriting();
        if (joined == null) {
            return send(changes, false);
        }
        List<Counts> counts = read(changes.stream().map(Change::key).toList(), joined);
        var forecast = new ArrayList<Operation>(changes.size());
        for (int i = 0; i < changes.size(); i++) {
            var operation = new Operation(changes.get(i));
            operation.settle(counts.get(i));
            forecast.addAll(outcomes.check(List.of(operation), false));
        }
        joined.onSavepointRollback(pending(joined).add(changes));
        return forecast;
    }

    private List<Operation> send(List<Change> changes, boolean afterCommit) {
        writes.add(changes.size());
        return outcomes.check(lane.perform(changes), afterCommit);
    }

    private PendingChanges pending(JoinedTransaction joined) {
        return joined.attachment(this, PendingChanges.class, () -> {
            var pending = new PendingChanges();
            joined.afterCommit(() -> {
                var operations = new ArrayList<Operation>();
                pending.inBatches().forEach(batch -> operations.addAll(lane.perform(batch)));
                writes.add(operations.size());
                outcomes.check(operations, true);
            });
            return pending;
        });
    }
}
