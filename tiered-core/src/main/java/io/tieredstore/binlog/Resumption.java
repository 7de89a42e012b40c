package io.tieredstore.binlog;

import io.tieredstore.sql.Sql;
import java.util.Optional;
import org.springframework.util.StringUtils;

/**
 * Where reading goes on, on the server that is the primary now.
 *
 * @param moved whether that is another server than before
 * @param lost whether it lacks transactions that have been read
 */
record Resumption(Position position, boolean moved, boolean lost) {

    private record Overlap(boolean hasAllRead, boolean keepsTheRest, String completed) {}

    /** Empty if what follows the position cannot be read. */
    static Optional<Resumption> from(Position position, Primary primary) {
        Position end = primary.currentPosition();
        boolean moved = !position.server().equals(end.server());
        if (!position.scope().equals(end.scope())) {
            return Optional.empty();
        }
        boolean inFiles = !moved && primary.hasFileOf(position);
        if (position.gtids().isEmpty() || end.gtids().isEmpty()) {
            return inFiles ? Optional.of(new Resumption(position.after(""), false, false)) : Optional.empty();
        }
        Overlap overlap = overlap(position, primary);
        if (!overlap.keepsTheRest() || overlap.completed().isEmpty()) {
            return Optional.empty();
        }
        // A server that lost its last transactions in a crash gives their GTIDs to others, so its files decide.
        if (!moved && !inFiles) {
            return Optional.empty();
        }
        if (!moved && overlap.hasAllRead()) {
            return Optional.of(new Resumption(position.after(overlap.completed()), false, false));
        }
        // A replica cuts a transaction into other events, so one that was begun is read again whole.
        var start = new Position(end.server(), end.scope(), end.offset(), 0, 0, overlap.completed(), "", end.file());
        return Optional.of(new Resumption(start, moved, moved && !overlap.hasAllRead()));
    }

    private static Overlap overlap(Position position, Primary primary) {
        String completed = position.completed();
        return primary.first()
                .control()
                .query(
                        Sql.of(
                                "SELECT GTID_SUBSET(?, @@GLOBAL.gtid_executed), GTID_SUBSET(@@GLOBAL.gtid_purged, ?),"
                                        + " GTID_SUBTRACT(?, GTID_SUBTRACT(?, @@GLOBAL.gtid_executed))",
                                position.begun(),
                                completed,
                                completed,
                                completed),
                        row -> new Overlap(
                                row.getBoolean(1), row.getBoolean(2), StringUtils.trimAllWhitespace(row.getString(3))))
                .get(0);
    }
}
