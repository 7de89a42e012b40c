package io.tieredstore.model;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/** The Java types that get a column of their own kind. All others are JSON. */
final class ValueTypes {

    private static final int DECIMAL_DIGITS = 65;
    static final int MAX_SCALE = 30;

    private static final Map<Class<?>, ValueType> SIMPLE = new HashMap<>();

    static {
        integer(Long.class, "BIGINT", n -> n);
        integer(Integer.class, "INT", Math::toIntExact);
        integer(Short.class, "SMALLINT", Long::shortValue);
        integer(Byte.class, "TINYINT", Long::byteValue);
        add(Boolean.class, "BOOLEAN", Storage.INTEGER, b -> b ? 1L : 0L, n -> (Long) n != 0);
        add(Double.class, "DOUBLE", Storage.REAL, ValueTypes::finite, d -> d);
        // MySQL prints a FLOAT with six digits, which is not enough to read it back.
        add(Float.class, "DOUBLE", Storage.REAL, f -> finite(f.doubleValue()), d -> ((Double) d).floatValue());
        add(
                BigInteger.class,
                "DECIMAL(65,0)",
                Storage.DECIMAL,
                n -> fit(new BigDecimal(n), 0),
                d -> ((BigDecimal) d).toBigInteger());
        add(BigDecimal.class, "DECIMAL(65,30)", Storage.DECIMAL, d -> fit(d, MAX_SCALE), d -> shortest((BigDecimal) d));
        add(String.class, "MEDIUMTEXT", Storage.TEXT, s -> Texts.check(s, Integer.MAX_VALUE), s -> s);
        add(
                Character.class,
                "VARCHAR(1)",
                Storage.TEXT,
                c -> Texts.check(c.toString(), 1),
                s -> ((String) s).charAt(0));
        add(UUID.class, "BINARY(16)", Storage.UUID_BYTES, u -> u, u -> u);
        add(
                Instant.class,
                "DATETIME(6)",
                Storage.DATETIME,
                ValueTypes::utc,
                t -> ((LocalDateTime) t).toInstant(ZoneOffset.UTC));
        add(LocalDateTime.class, "DATETIME(6)", Storage.DATETIME, ValueTypes::dateTime, t -> t);
        add(LocalDate.class, "DATE", Storage.DATE, ValueTypes::date, d -> d);
        add(LocalTime.class, "TIME(6)", Storage.TIME, t -> t.truncatedTo(ChronoUnit.MICROS), t -> t);
        // No SQL type keeps an offset, a zone or a period, so these are ISO 8601 text.
        iso(OffsetDateTime.class, OffsetDateTime::parse);
        iso(ZonedDateTime.class, ZonedDateTime::parse);
        iso(OffsetTime.class, OffsetTime::parse);
        iso(Duration.class, Duration::parse);
        iso(Period.class, Period::parse);
        iso(Year.class, text -> Year.of(Integer.parseInt(text)));
        // Its toString() leaves out the sign that parse() needs after the year 9999.
        add(
                YearMonth.class,
                "VARCHAR(100)",
                Storage.TEXT,
                DateTimeFormatter.ofPattern("uuuu-MM", Locale.ROOT)::format,
                text -> YearMonth.parse((String) text));
        iso(MonthDay.class, MonthDay::parse);
        iso(ZoneId.class, ZoneId::of);
        iso(ZoneOffset.class, ZoneOffset::of);
        SIMPLE.put(
                byte[].class,
                new ValueType(
                        "MEDIUMBLOB",
                        Storage.BYTES,
                        false,
                        b -> Texts.checkSize((byte[]) b).clone(),
                        b -> b));
    }

    private ValueTypes() {}

    static @Nullable ValueType simple(Class<?> type) {
        return type.isEnum() ? enumeration(type) : SIMPLE.get(ClassUtils.resolvePrimitiveIfNecessary(type));
    }

    static ValueType varchar(int length) {
        return new ValueType(
                "VARCHAR(" + length + ")", Storage.TEXT, true, s -> Texts.check((String) s, length), s -> s);
    }

    static ValueType json() {
        return new ValueType("MEDIUMTEXT", Storage.TEXT, true, s -> JsonTexts.check((String) s), s -> s);
    }

    static ValueType decimal(int scale) {
        return new ValueType(
                "DECIMAL(65," + scale + ")", Storage.DECIMAL, true, d -> fit((BigDecimal) d, scale), d -> d);
    }

    private static ValueType enumeration(Class<?> type) {
        var constants = new HashMap<String, Object>();
        for (Object constant : type.getEnumConstants()) {
            constants.put(((Enum<?>) constant).name(), constant);
        }
        return new ValueType("VARCHAR(255)", Storage.TEXT, true, e -> ((Enum<?>) e).name(), name -> {
            Object constant = constants.get(name);
            if (constant == null) {
                throw new IllegalArgumentException(
                        "it names no constant of " + type.getSimpleName() + ". Add the constant, or correct the row");
            }
            return constant;
        });
    }

    private static <T> void add(
            Class<T> type,
            String sqlType,
            Storage storage,
            Function<T, Object> toStored,
            UnaryOperator<Object> toJava) {
        SIMPLE.put(type, new ValueType(sqlType, storage, true, value -> toStored.apply(type.cast(value)), toJava));
    }

    private static <T extends Number> void integer(Class<T> type, String sqlType, Function<Long, T> narrow) {
        add(type, sqlType, Storage.INTEGER, Number::longValue, n -> narrow.apply((Long) n));
    }

    private static <T> void iso(Class<T> type, Function<String, T> parse) {
        add(type, "VARCHAR(100)", Storage.TEXT, Object::toString, text -> parse.apply((String) text));
    }

    private static Double finite(double value) {
        if (!Double.isFinite(value)) {
            throw new IllegalArgumentException("MySQL has no " + value + ". Store null or a finite number");
        }
        return value + 0.0; // MySQL has no negative zero either, and this makes it positive.
    }

    private static BigDecimal fit(BigDecimal value, int scale) {
        BigDecimal exact = value.stripTrailingZeros();
        if (exact.scale() > scale || (long) exact.precision() - exact.scale() > DECIMAL_DIGITS - scale) {
            throw new IllegalArgumentException("the column holds " + (DECIMAL_DIGITS - scale)
                    + " digits before the point and " + scale + " after it. Round it first");
        }
        return exact.setScale(scale, RoundingMode.UNNECESSARY);
    }

    private static BigDecimal shortest(BigDecimal value) {
        BigDecimal stripped = value.stripTrailingZeros();
        return stripped.scale() < 0 ? stripped.setScale(0, RoundingMode.UNNECESSARY) : stripped;
    }

    private static LocalDateTime utc(Instant instant) {
        try {
            return dateTime(LocalDateTime.ofInstant(instant, ZoneOffset.UTC));
        } catch (DateTimeException e) {
            throw outOfYears();
        }
    }

    // MySQL would round the fraction up, even into the next month.
    private static LocalDateTime dateTime(LocalDateTime time) {
        return date(time.toLocalDate()).atTime(time.toLocalTime().truncatedTo(ChronoUnit.MICROS));
    }

    private static LocalDate date(LocalDate date) {
        if (date.getYear() < 1000 || date.getYear() > 9999) {
            throw outOfYears();
        }
        return date;
    }

    private static IllegalArgumentException outOfYears() {
        return new IllegalArgumentException("MySQL holds the years 1000 to 9999. Use null for \"never\"");
    }
}
