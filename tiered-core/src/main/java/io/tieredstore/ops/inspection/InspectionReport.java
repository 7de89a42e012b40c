package io.tieredstore.ops.inspection;

import java.time.Instant;
import java.util.List;

/**
 * The result of one inspection.
 *
 * @param format of its stored form
 * @param tables how many the catalog listed
 * @param findings worst first
 */
public record InspectionReport(int format, Instant time, long millis, int tables, List<Finding> findings) {

    static final int FORMAT = 1;
}
