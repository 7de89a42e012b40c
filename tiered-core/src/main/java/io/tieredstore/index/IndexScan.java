package io.tieredstore.index;

import static java.util.Objects.requireNonNull;

import io.tieredstore.model.IndexModel;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.SqlRunner;
import io.tieredstore.sql.Table;
import io.tieredstore.support.Chunks;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads the first rows of a query from MySQL, in rounds of one statement for each database.
 *
 * <p>Only periods in an owner's directory are read, each by a seek to the cursor, so neither empty months nor the depth of
 * a page cost anything. The first round reads two periods, and each later one as many as the rows so far suggest.
 */
final class IndexScan {

    private static final int FIRST_PERIODS = 2;
    private static final int FIRST_PARTS = 10;
    private static final int PARTS_PER_STATEMENT = 250;

    /** What is still to be read of one owner. Several may fill the same {@code top}. */
    static final class Span {
        private final Object owner;
        private final IndexQuery query;
        private final List<Integer> periods;
        private final TopRows top;
        private int periodsRead;
        private int found;

        Span(Object owner, IndexQuery query, List<Integer> periods, TopRows top) {
            this.owner = owner;
            this.query = query;
            this.periods = periods;
            this.top = top;
        }
    }

    private record Part(Span span, int period) {}

    private final IndexTables index;

    IndexScan(IndexTables index) {
        this.index = index;
    }

    Span span(Object owner, IndexQuery query, List<Integer> directory, TopRows top) {
        return new Span(owner, query, query.periodsAmong(directory, index.tables()), top);
    }

    void fill(List<Span> spans, Function<Database, SqlRunner> via) {
        var byOwner = new HashMap<Object, Span>();
        spans.forEach(span -> byOwner.put(span.owner, span));
        for (List<Part> parts = nextRound(spans); !parts.isEmpty(); parts = nextRound(spans)) {
            for (List<Part> chunk : inTurn(parts)) {
                for (@Nullable
                Object[] values : index.databases()
                        .query(
                                statements(chunk, this::select),
                                via,
                                index.rows().sql().reader())) {
                    var row = new IndexRow(values);
                    Span span = requireNonNull(byOwner.get(row.owner()));
                    span.found++;
                    span.top.offer(row);
                }
            }
        }
    }

    // If many owners fill one page, a few go first. The others then return only rows that beat theirs.
    private static List<List<Part>> inTurn(List<Part> parts) {
        TopRows top = parts.get(0).span().top;
        if (parts.size() < 4 * FIRST_PARTS
                || top.bar() != null
                || !parts.stream().allMatch(part -> part.span().top.equals(top))) {
            return Chunks.of(parts, PARTS_PER_STATEMENT);
        }
        var chunks = new ArrayList<>(List.of(parts.subList(0, FIRST_PARTS)));
        chunks.addAll(Chunks.of(parts.subList(FIRST_PARTS, parts.size()), PARTS_PER_STATEMENT));
        return chunks;
    }

    private List<Part> nextRound(List<Span> spans) {
        var parts = new ArrayList<Part>();
        for (Span span : spans) {
            int missing = span.top.limit() - span.found;
            long expected = span.found == 0 ? 0 : 1 + 3L * missing * span.periodsRead / (2L * span.found);
            long end = Math.min(
                    span.periods.size(),
                    span.periodsRead + Math.max(Math.max(FIRST_PERIODS, 2L * span.periodsRead), expected));
            while (missing > 0 && span.periodsRead < end && canImprove(span, span.periods.get(span.periodsRead))) {
                parts.add(new Part(span, span.periods.get(span.periodsRead++)));
            }
        }
        // Across owners too, the periods that come first fill the page, and so narrow the statements after them.
        if (!parts.isEmpty()) {
            Comparator<Part> ascending = Comparator.comparingInt(Part::period);
            parts.sort(spans.get(0).query.descending() ? ascending.reversed() : ascending);
        }
        return parts;
    }

    private boolean canImprove(Span span, int period) {
        IndexRow bar = span.top.bar();
        if (bar == null) {
            return true;
        }
        int barPeriod = index.tables().periodOf(bar.id());
        return span.query.descending() ? period >= barPeriod : period <= barPeriod;
    }

    private Map<Database, Sql> statements(List<Part> parts, BiFunction<Table, Part, Sql> select) {
        var statements = new LinkedHashMap<Database, Sql>();
        index.tables()
                .locate(parts, part -> part.span().owner, Part::period)
                .forEach((database, share) -> share.forEach((table, inTable) -> {
                    for (Part part : inTable) {
                        if (canImprove(part.span(), part.period())) {
                            statements
                                    .computeIfAbsent(database, d -> new Sql())
                                    .separate(" UNION ALL ")
                                    .append("(")
                                    .append(select.apply(table, part))
                                    .append(")");
                        }
                    }
                }));
        return statements;
    }

    private Sql select(Table table, Part part) {
        Span span = part.span();
        IndexRow bar = span.top.bar();
        IndexQuery query = bar == null ? span.query : span.query.reversed().after(bar.id());
        return index.where(index.rows().sql().selectFrom(table), span.owner, query)
                .append(" ORDER BY " + index.column(IndexModel.ID) + (span.query.descending() ? " DESC" : "")
                        + " LIMIT " + span.top.limit());
    }

    long count(List<Span> spans, Function<Database, SqlRunner> via) {
        List<Part> parts = spans.stream()
                .flatMap(span -> span.periods.stream().map(period -> new Part(span, period)))
                .toList();
        long total = 0;
        for (List<Part> chunk : Chunks.of(parts, PARTS_PER_STATEMENT)) {
            var counts = statements(
                    chunk,
                    (table, part) -> index.where(
                            Sql.of("SELECT COUNT(*) FROM " + table.quoted()), part.span().owner, part.span().query));
            total += index.databases().query(counts, via, row -> row.getLong(1)).stream()
                    .mapToLong(n -> n)
                    .sum();
        }
        return total;
    }
}
