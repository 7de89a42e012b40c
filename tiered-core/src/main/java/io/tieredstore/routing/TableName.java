package io.tieredstore.routing;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The name of one physical table, such as {@code post_0007_202701} or {@code account_0003}. */
public record TableName(String family, int shard, int period) {

    private static final String REGEX = "([a-z][a-z0-9_]*?)_(\\d{4})(?:_(\\d{4,8}))?";

    private static final Pattern PATTERN = Pattern.compile(REGEX);

    public static Optional<TableName> parse(String name) {
        Matcher parts = PATTERN.matcher(name);
        if (!parts.matches()) {
            return Optional.empty();
        }
        int period = parts.group(3) == null ? Periods.ALL_TIME : Integer.parseInt(parts.group(3));
        return Optional.of(new TableName(parts.group(1), Integer.parseInt(parts.group(2)), period));
    }

    @Override
    public String toString() {
        String sharded = family + "_" + Integer.toString(10_000 + shard).substring(1);
        return period == Periods.ALL_TIME ? sharded : sharded + "_" + period;
    }
}
