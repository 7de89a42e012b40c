package io.tieredstore.index;

import io.tieredstore.cache.ReadThrough;
import io.tieredstore.catalog.Gate;
import io.tieredstore.model.Keys;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.JoinedTransaction;
import io.tieredstore.sql.RecentWrites;
import io.tieredstore.sql.SqlRunner;
import io.tieredstore.sql.Transactions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Answers queries on one index: from the owners' cached heads, and from MySQL only for what lies beyond them. */
public final class IndexReader {

    private final IndexTables index;
    private final IndexScan scan;
    private final boolean unique;
    private final IndexStatus status;
    private final Transactions transactions;
    private final RecentWrites recentWrites;
    private final @Nullable ReadThrough<Head> heads;
    private final Gate gate;

    IndexReader(
            IndexTables index,
            boolean unique,
            IndexStatus status,
            Transactions transactions,
            RecentWrites recentWrites,
            @Nullable ReadThrough<Head> heads,
            Gate gate) {
        this.gate = gate;
        this.index = index;
        this.scan = new IndexScan(index);
        this.unique = unique;
        this.status = status;
        this.transactions = transactions;
        this.recentWrites = recentWrites;
        this.heads = heads;
    }

    /** The query's first rows. */
    public List<IndexRow> first(IndexQuery query, int limit) {
        return index.tables().following(() -> readFirst(query, limit));
    }

    private List<IndexRow> readFirst(IndexQuery query, int limit) {
        var top = new TopRows(limit, query.descending());
        Lookup lookup = new Lookup(query);
        var cutShort = new LinkedHashMap<Object, Head>();
        lookup.forEachHead((owner, head) -> {
            if (!offer(head, query, top)) {
                cutShort.put(owner, head);
            }
        });
        var spans = new ArrayList<IndexScan.Span>();
        cutShort.forEach((owner, head) -> {
            IndexRow oldest = query.descending() && !head.rows().isEmpty()
                    ? head.rows().get(head.rows().size() - 1)
                    : null;
            if (oldest == null || top.wants(oldest)) {
                spans.add(scan.span(owner, oldest == null ? query : query.after(oldest.id()), head.periods(), top));
            }
        });
        if (!spans.isEmpty()) {
            scan.fill(spans, lookup.via());
        }
        return top.inOrder();
    }

    /** Returns whether nothing more of this owner can matter. */
    private static boolean offer(Head head, IndexQuery query, TopRows top) {
        if (!query.descending() && !head.complete()) {
            return false;
        }
        List<IndexRow> rows = head.rows();
        for (int i = 0; i < rows.size(); i++) {
            IndexRow row = rows.get(query.descending() ? i : rows.size() - 1 - i);
            if (!top.wants(row)) {
                return true;
            }
            if (query.passes(row)) {
                top.offer(row);
            }
        }
        return head.complete();
    }

    public long count(IndexQuery query) {
        return index.tables().following(() -> readCount(query));
    }

    private long readCount(IndexQuery query) {
        Lookup lookup = new Lookup(query);
        var cached = new LongAdder();
        var spans = new ArrayList<IndexScan.Span>();
        lookup.forEachHead((owner, head) -> {
            if (head.complete()) {
                cached.add(head.rows().stream().filter(query::passes).count());
            } else {
                spans.add(scan.span(owner, query, head.periods(), new TopRows(1, true)));
            }
        });
        return cached.sum() + (spans.isEmpty() ? 0 : scan.count(spans, lookup.via()));
    }

    /** Where one query reads. */
    private final class Lookup {
        private final List<Object> owners;
        private final boolean cached = gate.admitRead();
        private final @Nullable JoinedTransaction joined = transactions.forReading();

        Lookup(IndexQuery query) {
            status.checkBuilt();
            this.owners = query.owners().stream().filter(Keys::isStorable).toList();
        }

        /** Without the cache, a head has no rows: only the directory. */
        void forEachHead(BiConsumer<Object, Head> action) {
            if (cached && heads != null && joined == null) {
                List<Optional<Head>> found = heads.getAll(owners);
                for (int i = 0; i < owners.size(); i++) {
                    action.accept(owners.get(i), found.get(i).orElse(Head.EMPTY));
                }
            } else {
                index.periodsOf(owners, joined == null ? via() : Database::work)
                        .forEach((owner, periods) -> action.accept(owner, new Head(List.of(), false, periods)));
            }
        }

        // A transaction commits its claims and directory entries apart, so its snapshot would not have them.
        Function<Database, SqlRunner> via() {
            JoinedTransaction in = joined;
            return in == null
                    ? recentWrites.readerOf(owners)
                    : unique
                            ? Database::work
                            : database -> in.readerOfFollowing(
                                    database, index.tables().switchedAt());
        }
    }
}
