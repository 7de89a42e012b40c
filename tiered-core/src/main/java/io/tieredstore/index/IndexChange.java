package io.tieredstore.index;

import io.tieredstore.sql.Database;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.SqlRunner;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** What one write means for one index, and the steps that carry it out. */
public final class IndexChange {

    private static final Logger LOG = LoggerFactory.getLogger(IndexChange.class);

    private final Index index;
    private final List<IndexRow> remove = new ArrayList<>();
    private final List<IndexRow> put = new ArrayList<>();
    private Set<Object> newEntries = Set.of();

    IndexChange(Index index) {
        this.index = index;
    }

    /**
     * Notes one content row's change. Null stands for no row.
     *
     * @param mayBeNew whether {@code before} may be the caller's own insert, which the index does not have
     */
    public void add(@Nullable Object @Nullable [] before, @Nullable Object @Nullable [] after, boolean mayBeNew) {
        IndexRow old = before == null ? null : IndexRow.of(index.model().project(before));
        IndexRow next = after == null ? null : IndexRow.of(index.model().project(after));
        if (old != null && (next == null || !old.owner().equals(next.owner()))) {
            remove.add(old);
        }
        if (next != null && (mayBeNew || !next.equals(old))) {
            put.add(next);
        }
    }

    /** Marks the owners' heads dirty. Run the result when the write has ended, however it ended. */
    public Runnable begin() {
        List<Object> owners = Stream.concat(remove.stream(), put.stream())
                .map(IndexRow::owner)
                .distinct()
                .toList();
        return owners.isEmpty() ? () -> {} : index.beginWrite(owners);
    }

    /** Claims the new unique values. The content must be written, and {@code via} must see it. */
    public void claim(Function<Database, SqlRunner> via) {
        if (index.model().unique() && !put.isEmpty()) {
            index.claim(put, via);
        }
    }

    /**
     * Adds the statements for the index rows.
     *
     * @param longTransaction whether they will be part of the application's transaction. Directory entries are then
     *     committed now, so that it holds no lock which all of an owner's writers need.
     */
    public void addStatements(Map<Database, List<Sql>> into, boolean longTransaction) {
        if (index.model().unique()) {
            return;
        }
        index.tables().addChanges(remove, put, into);
        newEntries = index.notKnownToBeListed(put);
        Map<Database, List<Sql>> entries = longTransaction ? new LinkedHashMap<>() : into;
        index.tables().addEntries(newEntries, entries);
        if (longTransaction) {
            index.tables().databases().commit(entries);
            stored();
        }
    }

    /** Call if all the statements have committed. */
    public void stored() {
        index.noteListed(newEntries);
    }

    /** Once the content's transaction has ended: removes the claims that it gave up, or made in vain. */
    public void dropUnusedClaims(boolean committed) {
        if (index.model().unique()) {
            reconcile(Stream.concat(remove.stream(), committed ? Stream.empty() : put.stream()));
        }
    }

    /** Once the content has committed: writes the index rows from what it holds. */
    public void mend() {
        if (!index.model().unique()) {
            reconcile(Stream.concat(remove.stream(), put.stream()));
        }
    }

    private void reconcile(Stream<IndexRow> rows) {
        Map<Object, Set<Object>> suspects = IndexRow.ownersById(rows);
        try {
            index.reconciler().reconcile(suspects);
        } catch (DataAccessException e) {
            LOG.debug("Index rows are left to the Databus", e);
        }
    }
}
