package io.tieredstore.stream;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.model.Keys;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Databases;
import io.tieredstore.sql.Pool;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.Table;
import io.tieredstore.support.Chunks;
import io.tieredstore.support.Lazily;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Messages in tables by device hash and month, clustered by device and time. */
final class MySqlMessages {
    private static final int MONTHS_PER_PROBE = 48;
    // One order for all writers keeps two resends of the same messages from deadlocking.
    private static final Comparator<Message> LOCK_ORDER = Comparator.comparing(Message::time)
            .thenComparing(Message::digest)
            .thenComparingLong(message -> Keys.hash(message.device()));

    private final Databases databases;
    private final MessageFormat format;
    private final FamilyRows rows;
    private final String device;
    private final String time;
    private final String digest;

    MySqlMessages(Catalog catalog, String name, MessageFormat format) {
        this.databases = catalog.databases();
        this.format = format;
        this.rows = new FamilyRows(catalog, name, format.columns());
        this.device = Sql.quote(format.columns().get(Message.DEVICE).name());
        this.time = Sql.quote(format.columns().get(Message.TIME).name());
        this.digest = Sql.quote(format.columns().get(Message.DIGEST).name());
    }

    /** Creates the month's tables if need be. */
    Table tableFor(Message message) {
        return rows.tables().tableFor(message.device(), message.time());
    }

    /** All or nothing on each database. */
    void write(List<Message> messages, Function<Database, Pool> via) {
        rows.tables().following(() -> attempt(messages, via));
    }

    private List<?> attempt(List<Message> messages, Function<Database, Pool> via) {
        var byDatabase = new HashMap<Database, Map<Table, List<@Nullable Object[]>>>();
        messages.stream().sorted(LOCK_ORDER).forEach(message -> {
            Table table = tableFor(message);
            byDatabase
                    .computeIfAbsent(table.database(), d -> new TreeMap<>())
                    .computeIfAbsent(table, t -> new ArrayList<>())
                    .add(message.row());
        });
        return databases.inParallel(byDatabase.entrySet(), share -> {
            var statements = new ArrayList<Sql>();
            share.getValue()
                    .forEach((table, inTable) -> statements.addAll(rows.sql().insertMissing(table, inTable)));
            return via.apply(share.getKey()).atomically(transaction -> transaction.commitWith(statements));
        });
    }

    /** The months that the selection may have messages in, oldest first. None unless the catalog meets the condition. */
    List<Integer> monthsOf(Selection selection, Sql condition) {
        return rows.tables().between(selection.from(), selection.to(), condition);
    }

    /** Rows of those months ordered by time, then digest, read as they are needed. */
    Stream<@Nullable Object[]> read(Selection selection, List<Integer> oldestFirst) {
        var months = new ArrayList<>(oldestFirst);
        if (selection.newestFirst()) {
            Collections.reverse(months);
        }
        // The latest messages are nearly always in this month, whose tables come second to those made ahead.
        List<Integer> likely = months.subList(0, selection.newestFirst() ? Math.min(2, months.size()) : 0);
        Stream<Integer> others = Lazily.flatMap(
                Chunks.of(months.subList(likely.size(), months.size()), MONTHS_PER_PROBE).stream(),
                some -> rows.tables().following(() -> withMessages(some, selection)));
        Stream<List<@Nullable Object[]>> pages = Lazily.flatMap(
                Stream.concat(Stream.of(likely), others.map(List::of)),
                together -> Lazily.<@Nullable Object[]>pages(
                        selection.limit(),
                        Sql::sizeOf,
                        (last, limit) -> rows.tables().following(() -> page(together, selection, last, limit))));
        return Lazily.<List<@Nullable Object[]>, @Nullable Object[]>flatMap(pages, List::stream)
                .limit(selection.limit());
    }

    /** Asks many months at once. A directory of each device's months would be one more row to write and to trust. */
    private Stream<Integer> withMessages(List<Integer> months, Selection selection) {
        if (months.size() == 1) {
            return months.stream();
        }
        var probes = new HashMap<Database, Sql>();
        for (int i = 0; i < months.size(); i++) {
            String probe = "(SELECT " + i + " FROM ";
            tableOf(months.get(i), selection)
                    .ifPresent(table -> probes.computeIfAbsent(table.database(), d -> new Sql())
                            .separate(" UNION ALL ")
                            .append(probe + table.quoted())
                            .append(inRange(selection))
                            .append(" LIMIT 1)"));
        }
        return databases
                .inParallel(
                        probes.entrySet(), probe -> probe.getKey().work().query(probe.getValue(), row -> row.getInt(1)))
                .stream()
                .flatMap(List::stream)
                .sorted()
                .map(months::get);
    }

    private Optional<Table> tableOf(int month, Selection selection) {
        return rows.tables().placement(month).map(placement -> placement.tableOf(selection.device()));
    }

    private Sql inRange(Selection selection) {
        return Sql.of(
                " WHERE " + device + "=? AND " + time + ">=? AND " + time + "<?",
                selection.device(),
                selection.from(),
                selection.to());
    }

    /** Of two months at most, so that those on one database are never apart. */
    private List<@Nullable Object[]> page(
            List<Integer> months, Selection selection, @Nullable Object @Nullable [] last, int limit) {
        // Statements rather than a union, whose parts MySQL would copy to temporary tables and could give in any order.
        var selects = new LinkedHashMap<Database, Sql>();
        months.forEach(month -> tableOf(month, selection)
                .ifPresent(table -> selects.computeIfAbsent(table.database(), d -> new Sql())
                        .separate(";")
                        .append(select(table, selection, last, limit))));
        List<@Nullable Object[]> found =
                databases.query(selects, Database::work, rows.sql().reader());
        return found.subList(0, Math.min(limit, found.size()));
    }

    private Sql select(Table table, Selection selection, @Nullable Object @Nullable [] last, int limit) {
        Sql sql = rows.sql().selectFrom(table).append(inRange(selection));
        if (selection.type() != null) {
            sql.append(" AND " + Sql.quote(format.typeColumn()) + "=").value(selection.type());
        }
        if (last != null) {
            String past = selection.newestFirst() ? "<?" : ">?";
            sql.append(Sql.of(
                    " AND (" + time + past + " OR " + time + "=? AND " + digest + past + ")",
                    last[Message.TIME],
                    last[Message.TIME],
                    last[Message.DIGEST]));
        }
        String direction = selection.newestFirst() ? " DESC" : "";
        return sql.append(" ORDER BY " + time + direction + "," + digest + direction + " LIMIT " + limit);
    }

    /** Every message, table after table. */
    Stream<Message> scan() {
        return rows.scan(Database::work).map(row -> new Message(row, format.payload(row)));
    }
}
