package io.tieredstore.binlog;

import java.util.List;

/** Deals with a server's changes, in order. A batch that it throws on is given to it again, until it succeeds. */
@FunctionalInterface
public interface BinlogHandler {

    /** Returns false if some of this batch or an earlier one is still to be done, so that the position must stay. */
    boolean handle(List<BinlogEvent> events);
}
