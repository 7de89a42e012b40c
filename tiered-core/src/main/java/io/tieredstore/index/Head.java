package io.tieredstore.index;

import java.util.List;

/**
 * What is cached of one owner.
 *
 * @param rows its newest, newest first
 * @param complete whether those are all
 * @param periods its directory, newest first
 */
record Head(List<IndexRow> rows, boolean complete, List<Integer> periods) {

    static final int SIZE = 50;
    static final Head EMPTY = new Head(List.of(), true, List.of());
}
