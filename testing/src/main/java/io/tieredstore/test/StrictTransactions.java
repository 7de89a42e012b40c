package io.tieredstore.test;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.sql.JoinedTransaction;
import io.tieredstore.sql.WriteCheck;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/**
 * Refuses a transaction whose rows are not certain to share a database in production. It never hashes a key, since a test that
 * passed by the luck of its ids would prove nothing.
 */
final class StrictTransactions implements WriteCheck {
    /** Rows with equal places are on one database. {@code key} is null if there is only one that they can be on. */
    private record Place(List<String> databases, @Nullable Object key) {}

    private record FirstWrite(String entity, Place place) {}

    /** An adopted table is wherever it is found, which the properties need not say. */
    private static final List<String> WITH_ADOPTED_TABLES = List.of("(that of the adopted tables)");

    private final ProductionLayout production;
    private final Catalog catalog;

    StrictTransactions(ProductionLayout production, Catalog catalog) {
        this.production = production;
        this.catalog = catalog;
    }

    @Override
    public void before(JoinedTransaction transaction, String entity, Stream<Object> keys) {
        List<String> cycle = cycleOf(entity);
        List<Place> places = cycle.size() == 1
                ? List.of(new Place(cycle, null))
                : keys.map(key -> new Place(cycle, key)).distinct().toList();
        if (places.size() != 1) {
            throw refusal("several rows of '" + entity + "' on " + cycle);
        }
        Place place = places.get(0);
        FirstWrite first = transaction.attachment(this, FirstWrite.class, () -> new FirstWrite(entity, place));
        if (!first.place().equals(place)) {
            throw refusal("a row of '" + first.entity() + "' on "
                    + first.place().databases() + " and another of '" + entity + "' on " + cycle);
        }
    }

    /** The shortest list that gives a key's database by the remainder of its hash. */
    private List<String> cycleOf(String entity) {
        List<String> spread = production.spreadOf(entity);
        if (catalog.tables(entity).isInPlace()) {
            return spread.size() == 1 ? spread : WITH_ADOPTED_TABLES;
        }
        int shards = catalog.tables(entity).stored().family().shards();
        List<String> byShard = IntStream.range(0, shards)
                .mapToObj(shard -> spread.get(shard % spread.size()))
                .toList();
        return IntStream.rangeClosed(1, shards)
                .filter(length -> shards % length == 0
                        && byShard.subList(length, shards).equals(byShard.subList(0, shards - length)))
                .mapToObj(length -> byShard.subList(0, length))
                .findFirst()
                .orElseThrow();
    }

    private static InvalidDataAccessApiUsageException refusal(String writes) {
        return new InvalidDataAccessApiUsageException(
                "In production this transaction could span databases: it writes " + writes
                        + ". This write was not made. Write outside a transaction, or keep these entities on one database with tiered.entities.<name>.databases.");
    }
}
