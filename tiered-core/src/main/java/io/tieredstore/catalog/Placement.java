package io.tieredstore.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.tieredstore.routing.Routing;
import io.tieredstore.routing.TableName;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Databases;
import io.tieredstore.sql.Table;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The tables of one family in one period. A key's hash picks a slot, and each slot has a table. A table has several slots
 * only while it waits for its turn in a split.
 *
 * <p>Stored as the number of slots and a list that repeats over them: {@code database}, or {@code database:number} where the table's number is not the slot's, or {@code database::table} for an adopted table.
 */
public final class Placement {

    /** A table has the keys whose hash leaves this remainder. */
    public record Shard(int modulus, int remainder) {
        private boolean overlaps(Shard other) {
            int common = BigInteger.valueOf(modulus)
                    .gcd(BigInteger.valueOf(other.modulus))
                    .intValue();
            return remainder % common == other.remainder % common;
        }

        public boolean has(Object key) {
            return Routing.shardOf(key, modulus) == remainder;
        }
    }

    private static final String ADOPTED = "::";

    private final String family;
    private final int period;
    private final List<Table> slots;
    private final boolean adopted;
    private final Map<Table, Shard> shards = new LinkedHashMap<>();

    private Placement(String family, int period, List<Table> slots, boolean adopted) {
        this.adopted = adopted;
        this.family = family;
        this.period = period;
        this.slots = slots;
        Map<Table, Long> counts = slots.stream().collect(groupingBy(table -> table, Collectors.counting()));
        for (int slot = 0; slot < slots.size(); slot++) {
            Table table = slots.get(slot);
            shards.putIfAbsent(table, new Shard((int) (slots.size() / requireNonNull(counts.get(table))), slot));
        }
    }

    public static Placement of(String family, int period, int slots, List<String> entries, Databases databases) {
        IntFunction<Table> tableAt = slot -> {
            String[] parts = entries.get(slot % entries.size()).split(":", -1);
            Database database = databases.get(parts[0], "'" + family + "'");
            if (parts.length == 3) {
                return new Table(database, parts[2]);
            }
            int number = parts.length == 1 ? slot : Integer.parseInt(parts[1]);
            return new Table(database, new TableName(family, number, period).toString());
        };
        return new Placement(
                family,
                period,
                IntStream.range(0, slots).mapToObj(tableAt).toList(),
                entries.get(0).contains(ADOPTED));
    }

    static String entryOfAdopted(Table table) {
        return table.database().name() + ADOPTED + table.name();
    }

    /** Whether its one table is the application's. */
    boolean isAdopted() {
        return adopted;
    }

    /** With {@link #slots()}, what {@link #of} takes. */
    public List<String> entries() {
        return slots.stream()
                .map(table -> adopted ? entryOfAdopted(table) : table.database().name() + ":" + numberOf(table))
                .toList();
    }

    public static int numberOf(Table table) {
        return TableName.parse(table.name()).orElseThrow().shard();
    }

    /** Whether a shard has that name or had it earlier: a split gives only higher numbers. */
    boolean mayHaveHad(Table table) {
        return !adopted
                && TableName.parse(table.name())
                        .filter(name -> name.period() == period
                                && shards.keySet().stream().anyMatch(own -> numberOf(own) >= name.shard()))
                        .isPresent();
    }

    public String family() {
        return family;
    }

    public int period() {
        return period;
    }

    public int slots() {
        return slots.size();
    }

    public Table tableOf(Object key) {
        return slots.get(Routing.shardOf(key, slots.size()));
    }

    public List<Table> tables() {
        return List.copyOf(shards.keySet());
    }

    public Shard shardOf(Table table) {
        return requireNonNull(shards.get(table));
    }

    /** The tables that have keys of this shard. */
    public List<Table> tablesOf(Shard shard) {
        return shards.keySet().stream()
                .filter(table -> shardOf(table).overlaps(shard))
                .toList();
    }

    /** With the table's keys spread over {@code count} slots, a multiple of the present ones. */
    public Placement replacing(Table table, int count, IntFunction<Table> tableOfSlot) {
        IntFunction<Table> tableAt = slot -> {
            Table present = slots.get(slot % slots.size());
            return present.equals(table) ? tableOfSlot.apply(slot) : present;
        };
        return new Placement(
                family, period, IntStream.range(0, count).mapToObj(tableAt).toList(), false);
    }
}
