package io.tieredstore.binlog;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToLongFunction;

/**
 * A place in one server's binlog.
 *
 * @param server a hash of the server, whose replicas have other files and offsets
 * @param scope a hash of the databases that are read
 * @param offset where a transaction starts
 * @param events how many events of that transaction are done, and {@code rows} how many rows of the next
 * @param gtids the transactions before that one, which mean the same on a replica. Empty if GTIDs are not used.
 * @param lastGtid the transaction of the last event, if there has been one
 */
record Position(
        String server, String scope, long offset, long events, long rows, String gtids, String lastGtid, String file) {

    private static final int PARTS = 8;

    static Optional<Position> parse(String text) {
        String[] parts = text.split(" ", PARTS);
        return parts.length < PARTS
                ? Optional.empty()
                : Optional.of(new Position(
                        parts[0],
                        parts[1],
                        Long.parseLong(parts[2]),
                        Long.parseLong(parts[3]),
                        Long.parseLong(parts[4]),
                        parts[5],
                        parts[6],
                        parts[7]));
    }

    /** The position that one of Debezium's offsets names, in the same binlog, after an event of this transaction. */
    Position movedTo(Map<String, ?> to, String gtid) {
        ToLongFunction<String> number = name -> Long.parseLong(Objects.toString(to.get(name), "0"));
        return new Position(
                server,
                scope,
                number.applyAsLong("pos"),
                number.applyAsLong("event"),
                number.applyAsLong("row"),
                gtids.isEmpty() ? "" : Objects.toString(to.get("gtids"), ""),
                gtids.isEmpty() ? "" : gtid,
                String.valueOf(to.get("file")));
    }

    /** The same place, with the transactions before it given anew. */
    Position after(String completed) {
        return new Position(server, scope, offset, events, rows, completed, lastGtid, file);
    }

    /** Every transaction of which anything has been read. */
    String begun() {
        return lastGtid.isEmpty() ? gtids : gtids + "," + lastGtid;
    }

    /** Every transaction that has been read to its end. DDL is one event, which Debezium counts only at the next. */
    String completed() {
        return events == 0 ? begun() : gtids;
    }

    Map<String, Object> toOffset() {
        var map = new HashMap<String, Object>(Map.of("file", file, "pos", offset, "event", events, "row", rows));
        if (!gtids.isEmpty()) {
            map.put("gtids", gtids);
        }
        return map;
    }

    boolean hasReached(Position other) {
        return Comparator.comparingInt((Position p) -> p.file.length())
                        .thenComparing(Position::file)
                        .thenComparingLong(Position::offset)
                        .compare(this, other)
                >= 0;
    }

    @Override
    public String toString() {
        return server + " " + scope + " " + offset + " " + events + " " + rows + " " + gtids + " " + lastGtid + " "
                + file;
    }
}
