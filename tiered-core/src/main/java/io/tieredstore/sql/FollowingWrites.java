package io.tieredstore.sql;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * Statements for other databases than a transaction's own, which follow its commit and which the Databus makes up for if
 * they fail. They wait here, holding no lock, unless the transaction wants to read what they write.
 */
public final class FollowingWrites {

    private static final Logger LOG = LoggerFactory.getLogger(FollowingWrites.class);

    private record Entry(Database database, List<Sql> statements) {}

    private final List<Entry> entries = new ArrayList<>();
    private final Map<Database, OwnTransaction> open = new HashMap<>();
    private final Map<Database, Integer> sentUpTo = new HashMap<>();

    FollowingWrites() {}

    void add(Database database, List<Sql> statements) {
        entries.add(new Entry(database, statements));
    }

    int size() {
        return entries.size();
    }

    /** A connection that sees the statements for this database, or null if there are none. */
    @Nullable
    SqlRunner reader(Database database) {
        if (entries.stream().noneMatch(entry -> entry.database().equals(database))) {
            return null;
        }
        OwnTransaction transaction =
                open.computeIfAbsent(database, d -> d.transactions().begin());
        transaction.execute(takeUnsent(database));
        return transaction;
    }

    private List<Sql> takeUnsent(Database database) {
        int from = Objects.requireNonNullElse(sentUpTo.put(database, entries.size()), 0);
        return entries.subList(from, entries.size()).stream()
                .filter(entry -> entry.database().equals(database))
                .flatMap(entry -> entry.statements().stream())
                .toList();
    }

    /** Forgets all but the first {@code size} entries, and undoes what was sent. */
    void rollbackTo(int size) {
        entries.subList(size, entries.size()).clear();
        open.values().forEach(OwnTransaction::close);
        open.clear();
        sentUpTo.clear();
    }

    /** Returns whether all were stored. */
    boolean commit() {
        boolean stored = true;
        for (Database database :
                entries.stream().map(Entry::database).distinct().toList()) {
            OwnTransaction begun = open.remove(database);
            try (OwnTransaction transaction =
                    begun != null ? begun : database.work().begin()) {
                transaction.commitWith(takeUnsent(database));
            } catch (DataAccessException e) {
                LOG.warn(
                        "Index rows on database '{}' are left to the Databus: {}",
                        database.name(),
                        e.getClass().getSimpleName());
                LOG.debug("The index write failed", e);
                stored = false;
            }
        }
        return stored;
    }

    /** Runs statements whose content has committed already. */
    public static boolean run(Map<Database, List<Sql>> statements) {
        var writes = new FollowingWrites();
        statements.forEach(writes::add);
        return writes.commit();
    }
}
