package io.tieredstore.routing;

import io.tieredstore.annotation.ShardPeriod;
import java.time.Duration;
import java.time.LocalDate;

/** Periods as the numbers in table names: 2027, 202701 or 20270131, in UTC. Later periods have larger numbers. */
public final class Periods {

    /** The only period of tables that are not split by time. */
    public static final int ALL_TIME = 0;

    private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

    private Periods() {}

    public static int of(ShardPeriod unit, long epochMillis) {
        return of(unit, LocalDate.ofEpochDay(Math.floorDiv(epochMillis, DAY_MILLIS)));
    }

    /** The period after the one that holds this time. */
    public static int after(ShardPeriod unit, long epochMillis) {
        LocalDate date = LocalDate.ofEpochDay(Math.floorDiv(epochMillis, DAY_MILLIS));
        return of(
                unit,
                switch (unit) {
                    case NONE, DAY -> date.plusDays(1);
                    case MONTH -> date.plusMonths(1);
                    case YEAR -> date.plusYears(1);
                });
    }

    private static int of(ShardPeriod unit, LocalDate date) {
        return switch (unit) {
            case NONE -> ALL_TIME;
            case YEAR -> date.getYear();
            case MONTH -> date.getYear() * 100 + date.getMonthValue();
            case DAY -> date.getYear() * 10_000 + date.getMonthValue() * 100 + date.getDayOfMonth();
        };
    }
}
