package io.tieredstore.index;

import static java.util.Objects.requireNonNull;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.Derivation;
import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.model.TableFamily;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.OwnTransaction;
import io.tieredstore.support.Chunks;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.CannotAcquireLockException;

/**
 * Makes an index agree with its content, for given ids. It knows both only from the catalog.
 *
 * <p>It compares without locks, since nearly everything agrees. Where something does not, it compares again and mends
 * while it holds a lock on the content row, or on the gap where that would be, so that it cannot undo a newer write.
 */
public final class Reconciler {

    /**
     * What was done, and what must be tried again.
     *
     * @param owners whose index rows were mended
     * @param busy ids that need mending but are locked, with their owners as they were given
     */
    public record Outcome(Set<Object> owners, Map<Object, Set<Object>> busy) {}

    private record Repair(List<IndexRow> remove, List<IndexRow> put) {
        Stream<IndexRow> rows() {
            return Stream.concat(remove.stream(), put.stream());
        }
    }

    private static final int IDS_AT_ONCE = 500;

    private final IndexTables index;
    private final FamilyRows content;
    private final boolean unique;

    public Reconciler(Catalog catalog, TableFamily family, Derivation derivation) {
        this.index = new IndexTables(catalog, family);
        this.content = new FamilyRows(catalog, derivation.content(), family.columns());
        this.unique = derivation.unique();
    }

    IndexTables index() {
        return index;
    }

    /** The content's rows, cut down to the index's columns. */
    FamilyRows content() {
        return content;
    }

    /** {@code suspects} has, for each id, the owners under which it may wrongly be. */
    public Outcome reconcile(Map<Object, Set<Object>> suspects) {
        var outcome = new Outcome(new HashSet<>(), new HashMap<>());
        return content.tables().following(() -> reconcile(suspects, outcome));
    }

    private Outcome reconcile(Map<Object, Set<Object>> suspects, Outcome outcome) {
        for (List<Object> ids : Chunks.of(List.copyOf(suspects.keySet()), IDS_AT_ONCE)) {
            Repair needed = compare(ids, suspects, content.find(ids, Database::work, ""));
            Set<Object> wrong = needed.rows().map(IndexRow::id).collect(Collectors.toCollection(HashSet::new));
            content.tables().locate(List.copyOf(wrong)).forEach((database, share) -> {
                List<Object> onDatabase =
                        share.values().stream().flatMap(List::stream).toList();
                onDatabase.forEach(wrong::remove);
                if (!mendLocked(database, onDatabase, suspects, outcome)) {
                    onDatabase.stream()
                            .filter(id ->
                                    onDatabase.size() == 1 || !mendLocked(database, List.of(id), suspects, outcome))
                            // A claim ahead of its content is normal, and a leftover one harmless.
                            .filter(id -> !unique
                                    || needed.put().stream()
                                            .anyMatch(row -> row.id().equals(id)))
                            .forEach(id -> outcome.busy().put(id, suspects.getOrDefault(id, Set.of())));
                }
            });
            // What is left belongs to periods that have no content tables.
            mend(compare(List.copyOf(wrong), suspects, Map.of()), outcome);
        }
        return outcome;
    }

    /** The ids that {@link #reconcile} would look at again. It takes no lock and changes nothing. */
    public Set<Object> disagreeing(Map<Object, Set<Object>> suspects) {
        List<Object> ids = List.copyOf(suspects.keySet());
        return compare(ids, suspects, content.find(ids, Database::work, ""))
                .rows()
                .map(IndexRow::id)
                .collect(Collectors.toSet());
    }

    /** False if a row is locked. It never waits for one, so a long transaction cannot hold it up. */
    private boolean mendLocked(
            Database database, List<Object> ids, Map<Object, Set<Object>> suspects, Outcome outcome) {
        try (OwnTransaction transaction = database.transactions().beginRepeatableRead()) {
            mend(compare(ids, suspects, content.find(ids, d -> transaction, database.shareLockOrFail())), outcome);
            return true;
        } catch (CannotAcquireLockException e) {
            return false;
        }
    }

    private Repair compare(
            List<Object> ids, Map<Object, Set<Object>> suspects, Map<Object, @Nullable Object[]> contentRows) {
        var expected = new HashMap<Object, IndexRow>();
        contentRows.values().stream()
                .map(IndexRow::of)
                .filter(Objects::nonNull)
                .forEach(row -> expected.put(row.key(), row));
        var keys = new HashSet<>(expected.keySet());
        ids.forEach(id -> suspects.getOrDefault(id, Set.of()).forEach(owner -> keys.add(List.of(owner, id))));
        Map<Object, @Nullable Object[]> actual = index.rows().find(List.copyOf(keys), Database::work, "");
        Set<Object> unlisted = index.missingAmong(index.entriesFor(expected.values()));
        return new Repair(
                actual.values().stream()
                        .map(IndexRow::new)
                        .filter(row -> !expected.containsKey(row.key()))
                        .toList(),
                expected.values().stream()
                        .filter(row -> !Arrays.equals(row.values, actual.get(row.key()))
                                || unlisted.contains(index.entryFor(row)))
                        .toList());
    }

    private void mend(Repair repair, Outcome outcome) {
        index.change(repair.remove(), repair.put());
        repair.rows().forEach(row -> outcome.owners().add(row.owner()));
    }

    /** The ids of other rows that hold the unique values of these rows, which have the index's columns. */
    public List<Object> rivalsOf(List<@Nullable Object[]> rows) {
        Set<IndexRow> own =
                rows.stream().map(IndexRow::of).filter(Objects::nonNull).collect(Collectors.toSet());
        Set<IndexRow> claims =
                index
                        .ofOwners(
                                index.rows(),
                                own.stream().map(IndexRow::owner).distinct().toList(),
                                Database::work)
                        .stream()
                        .map(IndexRow::new)
                        .filter(claim -> !own.contains(claim))
                        .collect(Collectors.toSet());
        return content.find(claims.stream().map(IndexRow::id).distinct().toList(), Database::work, "").values().stream()
                .map(IndexRow::of)
                .filter(claims::contains)
                .map(row -> requireNonNull(row).id())
                .toList();
    }
}
