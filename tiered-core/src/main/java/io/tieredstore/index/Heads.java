package io.tieredstore.index;

import static java.util.Objects.requireNonNull;

import io.tieredstore.cache.Values;
import io.tieredstore.model.RowCodec;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.RecentWrites;
import io.tieredstore.support.ByteReader;
import io.tieredstore.support.ByteWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;

/** Loads and encodes heads for the read-through, format 1: complete, the periods, then the rows. */
final class Heads implements Values<Head> {

    private static final IndexQuery NEWEST = new IndexQuery(Set.of(), List.of(), true);

    private final IndexTables index;
    private final IndexScan scan;
    private final RowCodec codec;
    private final RecentWrites recentWrites;
    private final boolean unique;

    Heads(IndexTables index, boolean unique, RecentWrites recentWrites) {
        this.unique = unique;
        this.index = index;
        this.scan = new IndexScan(index);
        this.codec = new RowCodec(index.columns());
        this.recentWrites = recentWrites;
    }

    @Override
    public Map<Object, byte[]> load(List<Object> owners) {
        Map<Object, List<Integer>> directories = index.periodsOf(owners, Database::work);
        var newest = new HashMap<Object, TopRows>();
        var spans = new ArrayList<IndexScan.Span>();
        directories.forEach((owner, periods) -> {
            var top = new TopRows(Head.SIZE + 1, true);
            newest.put(owner, top);
            spans.add(scan.span(owner, NEWEST, periods, top));
        });
        scan.fill(spans, Database::work);
        var encoded = new HashMap<Object, byte[]>();
        directories.forEach((owner, periods) ->
                encoded.put(owner, encode(requireNonNull(newest.get(owner)).inOrder(), periods)));
        // Anyone can ask for a value that nobody has, so those are kept only as long as any absence.
        encoded.keySet()
                .removeIf(owner ->
                        unique && requireNonNull(newest.get(owner)).inOrder().isEmpty());
        return encoded;
    }

    private byte[] encode(List<IndexRow> rows, List<Integer> periods) {
        var out = new ByteWriter().writeByte(rows.size() <= Head.SIZE ? 1 : 0).writeVarLong(periods.size());
        periods.forEach(out::writeVarLong);
        rows.stream().limit(Head.SIZE).forEach(row -> codec.write(out, row.values));
        return out.toBytes();
    }

    @Override
    public Head decode(ByteReader in) {
        boolean complete = in.readByte() == 1;
        List<Integer> periods = LongStream.range(0, in.readVarLong())
                .mapToObj(i -> (int) in.readVarLong())
                .toList();
        var rows = new ArrayList<IndexRow>();
        while (in.hasMore()) {
            rows.add(new IndexRow(codec.read(in)));
        }
        return new Head(rows, complete, periods);
    }

    @Override
    public long fingerprint() {
        return codec.fingerprint();
    }

    @Override
    public boolean areImmutable() {
        return true;
    }

    // Many small objects.
    @Override
    public int heapPerByte() {
        return 8;
    }

    @Override
    public void changed(Collection<Object> owners) {
        recentWrites.note(owners);
    }
}
