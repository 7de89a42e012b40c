package io.tieredstore.entity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.annotation.Column;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.fleet.Fleet;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.testing.Servers;
import java.math.BigDecimal;
import java.math.BigInteger;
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
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TimeZone;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.DataRetrievalFailureException;
import org.springframework.data.annotation.Id;
import org.springframework.transaction.support.TransactionTemplate;

/** Every type of field and key is the same from {@code save} and from each tier, on MySQL and on MariaDB. */
@ParameterizedClass(name = "MariaDB: {0}")
@ValueSource(booleans = {false, true})
@SuppressWarnings("ArrayRecordComponent") // Users may have them, so they are tested.
class FieldTypesTest {

    enum Mood {
        CALM,
        LOUD {
            @Override
            public String toString() {
                return "not its name";
            }
        }
    }

    record Place(String name, BigDecimal height, Instant seen, ZonedDateTime local, byte[] picture, List<Mood> moods) {}

    @Sharded
    record Numbers(
            @Id Long id,
            long a,
            int b,
            short c,
            byte d,
            boolean e,
            double f,
            float g,
            Long h,
            Boolean i,
            Double j,
            BigInteger k,
            BigDecimal l,
            @Column(scale = 2) BigDecimal price) {}

    @Sharded
    record Words(
            @Id Long id,
            String order,
            @Column(length = 3) String code,
            Character letter,
            Mood mood,
            UUID uuid,
            byte[] bytes) {}

    @Sharded
    record Times(@Id Long id, Instant instant, LocalDateTime dateTime, LocalDate date, LocalTime time) {}

    @Sharded
    record Zoned(
            @Id Long id,
            OffsetDateTime a,
            ZonedDateTime b,
            OffsetTime c,
            Duration d,
            Period e,
            Year f,
            YearMonth g,
            MonthDay h,
            ZoneId i,
            ZoneOffset j) {}

    @Sharded
    record Nested(
            @Id Long id,
            List<Long> list,
            Set<String> set,
            Map<String, List<Place>> map,
            Map<Long, Double> numbers,
            int[] array,
            Place place) {}

    @Sharded(shards = 3)
    record Named(@Id String id, int n) {}

    @Sharded(shards = 3)
    record Tagged(@Id UUID id, int n) {}

    interface NumbersRows extends TieredRepository<Numbers, Long> {}

    interface WordsRows extends TieredRepository<Words, Long> {}

    interface TimesRows extends TieredRepository<Times, Long> {}

    interface ZonedRows extends TieredRepository<Zoned, Long> {}

    interface NestedRows extends TieredRepository<Nested, Long> {}

    interface NamedRows extends TieredRepository<Named, String> {}

    interface TaggedRows extends TieredRepository<Tagged, UUID> {}

    private static final TimeZone ORIGINAL_ZONE = TimeZone.getDefault();
    private static final String AWKWARD = "'\"\\ ?; -- /* {fn x} \0\r\n\u001a é😀 \uffff ";

    private static Fleet fleet;
    private static Fleet.Member a;
    private static Fleet.Member b;

    @Parameter
    boolean mariaDb;

    @BeforeParameterizedClassInvocation
    static void start(boolean mariaDb) {
        TimeZone.setDefault(TimeZone.getTimeZone("America/St_Johns"));
        fleet = new Fleet(
                mariaDb ? Servers.databaseOnMariaDb() : Servers.database(),
                NumbersRows.class,
                WordsRows.class,
                TimesRows.class,
                ZonedRows.class,
                NestedRows.class,
                NamedRows.class,
                TaggedRows.class);
        a = fleet.join();
        b = fleet.join();
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        TimeZone.setDefault(ORIGINAL_ZONE);
        fleet.close();
    }

    @AfterEach
    void databus_decodedEveryRow() {
        assertThat(a.instance().measure("tiered.databus.gaps")).isZero();
    }

    @Test
    void numbers_atTheirLimits() {
        var digits = new BigInteger("9".repeat(65));
        assertKept(
                NumbersRows.class,
                Numbers::id,
                List.of(
                        new Numbers(
                                1L,
                                Long.MAX_VALUE,
                                Integer.MAX_VALUE,
                                Short.MAX_VALUE,
                                Byte.MAX_VALUE,
                                true,
                                Double.MAX_VALUE,
                                Float.MAX_VALUE,
                                0L,
                                false,
                                Double.MIN_VALUE,
                                digits,
                                new BigDecimal(digits, 30),
                                new BigDecimal("1.50")),
                        new Numbers(
                                Long.MIN_VALUE,
                                Long.MIN_VALUE,
                                Integer.MIN_VALUE,
                                Short.MIN_VALUE,
                                Byte.MIN_VALUE,
                                false,
                                -Double.MAX_VALUE,
                                Float.MIN_VALUE,
                                -1L,
                                true,
                                0.1 + 0.2,
                                digits.negate(),
                                new BigDecimal("1E-30"),
                                new BigDecimal("0.00")),
                        new Numbers(
                                0L,
                                0,
                                0,
                                (short) 0,
                                (byte) 0,
                                false,
                                0,
                                1.2345678f,
                                null,
                                null,
                                null,
                                null,
                                null,
                                null)));
    }

    @Test
    void numbers_atRandom() {
        var random = new Random(2);
        assertKept(
                NumbersRows.class,
                Numbers::id,
                LongStream.range(100, 300)
                        .mapToObj(id -> numbers(
                                id,
                                Math.scalb(random.nextDouble() - 0.5, random.nextInt(-1000, 1000)),
                                BigDecimal.valueOf(random.nextLong() | 1, random.nextInt(1, 31))
                                        .stripTrailingZeros(),
                                null))
                        .toList());
    }

    @Test
    void numbers_thatMySqlNormalises_comeBackAlikeFromSave() {
        assertStoredAs(
                NumbersRows.class,
                Numbers::id,
                List.of(
                        numbers(10L, -0.0, new BigDecimal("1.500"), new BigDecimal("2")),
                        numbers(11L, 0, new BigDecimal("1E+3"), null)),
                List.of(
                        numbers(10L, 0.0, new BigDecimal("1.5"), new BigDecimal("2.00")),
                        numbers(11L, 0, new BigDecimal("1000"), null)));
    }

    @Test
    void textsAndBytes() {
        byte[] everyByte = new byte[256];
        IntStream.range(0, 256).forEach(i -> everyByte[i] = (byte) i);
        assertKept(
                WordsRows.class,
                Words::id,
                List.of(
                        new Words(1L, AWKWARD, "😀😀😀", 'é', Mood.LOUD, new UUID(-1, 0), everyByte),
                        new Words(2L, "", "a  ", ' ', Mood.CALM, new UUID(0, 0), new byte[0]),
                        new Words(3L, "😀".repeat(20_000), "", '\0', null, null, new byte[70_000]),
                        new Words(4L, null, null, null, null, null, null)));
    }

    @Test
    void times_includingThoseThatAZoneOrCalendarSkips() {
        assertKept(
                TimesRows.class,
                Times::id,
                List.of(
                        times(1L, "1000-01-01T00:00:00"),
                        times(2L, "9999-12-31T23:59:59.999999"),
                        times(3L, "1582-10-10T12:00:00.000001"),
                        times(4L, "2021-03-14T02:30:00.5"),
                        times(5L, "1969-12-31T23:59:59.25"),
                        new Times(6L, null, null, null, null)));
    }

    @Test
    void times_withNanoseconds_areTruncatedAlsoBySave() {
        assertStoredAs(
                TimesRows.class,
                Times::id,
                List.of(times(10L, "2026-12-31T23:59:59.999999999")),
                List.of(times(10L, "2026-12-31T23:59:59.999999")));
    }

    @Test
    void timesWithZonesAndAmounts() {
        var zoned = ZonedDateTime.parse("2021-11-07T01:30:00.123456789-05:00[America/New_York]");
        assertKept(
                ZonedRows.class,
                Zoned::id,
                List.of(
                        new Zoned(
                                1L,
                                zoned.toOffsetDateTime(),
                                zoned,
                                zoned.toOffsetDateTime().toOffsetTime(),
                                Duration.ofSeconds(-5, 1),
                                Period.of(1, -2, 3),
                                Year.of(-44),
                                YearMonth.of(2027, 1),
                                MonthDay.of(2, 29),
                                zoned.getZone(),
                                ZoneOffset.UTC),
                        new Zoned(
                                2L,
                                OffsetDateTime.MAX,
                                null,
                                OffsetTime.MIN,
                                Duration.ZERO,
                                Period.ZERO,
                                Year.of(Year.MAX_VALUE),
                                YearMonth.of(12_000, 1),
                                null,
                                ZoneOffset.MAX,
                                null)));
    }

    @Test
    void listsMapsAndNestedObjects() {
        var place = new Place(
                AWKWARD,
                new BigDecimal("1.500"),
                Instant.ofEpochSecond(1, 1),
                ZonedDateTime.parse("2027-01-01T00:00+01:00[Europe/Paris]"),
                new byte[] {-1},
                List.of(Mood.LOUD));
        assertKept(
                NestedRows.class,
                Nested::id,
                List.of(
                        new Nested(
                                1L,
                                Arrays.asList(Long.MAX_VALUE, null, 1L),
                                Set.of("a", "A"),
                                Map.of("😀", List.of(place)),
                                Map.of(7L, 0.1),
                                new int[] {1},
                                place),
                        new Nested(
                                2L,
                                List.of(),
                                Set.of(),
                                Map.of(),
                                Map.of(),
                                new int[0],
                                new Place(null, null, null, null, null, null)),
                        new Nested(3L, null, null, null, null, null, null)));
    }

    @Test
    void stringKeys_differingByCaseAccentOrSpace_areDistinct() {
        List<String> keys = List.of(
                "a", "A", "á", "a\u0301", "a ", " a", "", " ", "ß", "ss", "😀", "😁", "?", AWKWARD, "😀".repeat(255));
        for (int round = 0; round < 2; round++) {
            int base = round * 100;
            assertKept(
                    NamedRows.class,
                    Named::id,
                    keys.stream()
                            .map(key -> new Named(key, base + keys.indexOf(key)))
                            .toList());
        }
        NamedRows rows = a.get(NamedRows.class);

        // A driver would send half of a surrogate pair as "?".
        List<String> impossible = List.of("\ud83d", "😀".repeat(256));
        assertThat(rows.findAllById(impossible)).isEmpty();
        rows.deleteAllById(impossible);
        assertThat(rows.scan().map(Named::id)).containsExactlyInAnyOrderElementsOf(keys);

        fleet.database()
                .tables("named")
                .forEach(table -> fleet.database().sql().update("UPDATE " + table + " SET n = -1"));
        fleet.settle();
        assertThat(b.get(NamedRows.class).findAllById(keys)).hasSameSizeAs(keys).allMatch(row -> row.n() == -1);
    }

    @Test
    void uuidKeys_alsoWithZeroOrSpaceBytesAtTheEnd() {
        List<UUID> keys =
                List.of(new UUID(0, 0), new UUID(1, 0), new UUID(-1, -1), new UUID(2, 0x2020), new UUID(0, 1));
        assertKept(
                TaggedRows.class,
                Tagged::id,
                keys.stream().map(key -> new Tagged(key, 1)).toList());

        fleet.database()
                .tables("tagged")
                .forEach(table -> fleet.database().sql().update("UPDATE " + table + " SET n = 2"));
        fleet.settle();

        assertThat(b.get(TaggedRows.class).findAllById(keys))
                .hasSameSizeAs(keys)
                .allMatch(row -> row.n() == 2);
    }

    @Test
    void save_valueThatAColumnCannotHold_isRefusedAndNothingIsWritten() {
        NumbersRows numbers = a.get(NumbersRows.class);
        WordsRows words = a.get(WordsRows.class);
        IntSupplier inserts = fleet.countSql("INSERT INTO `");

        assertRefused(numbers, numbers(9L, Double.NaN, null, null), "Numbers.f", "finite");
        assertRefused(numbers, numbers(9L, Double.NEGATIVE_INFINITY, null, null), "Numbers.f", "finite");
        assertRefused(numbers, numbers(9L, 0, new BigDecimal("1E-31"), null), "Numbers.l", "Round it");
        assertRefused(numbers, numbers(9L, 0, new BigDecimal("1E+35"), null), "Numbers.l", "35 digits");
        assertRefused(numbers, numbers(9L, 0, new BigDecimal("1E+999999999"), null), "Numbers.l", "35 digits");
        assertRefused(numbers, numbers(9L, 0, null, new BigDecimal("0.001")), "Numbers.price", "2 after it");
        assertRefused(words, new Words(9L, "a\ud83d", null, null, null, null, null), "Words.order", "surrogate");
        assertRefused(
                words, new Words(9L, "é".repeat(1 << 23), null, null, null, null, null), "Words.order", "16777215");
        assertRefused(words, new Words(9L, null, "abc ", null, null, null, null), "Words.code", "holds 3");
        assertRefused(words, new Words(9L, null, null, null, null, null, new byte[1 << 24]), "Words.bytes", "16777215");
        assertRefused(a.get(TimesRows.class), new Times(9L, Instant.MAX, null, null, null), "Times.instant", "9999");
        assertRefused(a.get(TimesRows.class), times(9L, "0999-12-31T00:00:00"), "Times.instant", "1000");
        assertRefused(a.get(NamedRows.class), new Named("x".repeat(256), 0), "Named.id", "holds 255");
        assertRefused(
                a.get(NestedRows.class),
                new Nested(9L, null, Set.of("\ud83d"), null, null, null, null),
                "Nested.set",
                "surrogate");
        assertThatThrownBy(
                        () -> numbers.saveAll(List.of(numbers(8L, 0, null, null), numbers(9L, Double.NaN, null, null))))
                .isInstanceOf(DataIntegrityViolationException.class);
        assertThat(inserts.getAsInt()).isZero();
    }

    @Test
    void findById_storedValueThatTheClassCannotHold_namesTheField() {
        fleet.database().sql().update("INSERT INTO words_0000 (id, mood) VALUES (50, 'GONE')");

        assertThatThrownBy(() -> a.get(WordsRows.class).findById(50L))
                .isInstanceOf(DataRetrievalFailureException.class)
                .hasMessageContainingAll("Words.mood", "Add the constant");
    }

    private static Numbers numbers(long id, double real, BigDecimal decimal, BigDecimal price) {
        return new Numbers(id, 0, 0, (short) 0, (byte) 0, false, real, 0, null, null, null, null, decimal, price);
    }

    private static Times times(long id, String iso) {
        var time = LocalDateTime.parse(iso);
        return new Times(id, time.toInstant(ZoneOffset.UTC), time, time.toLocalDate(), time.toLocalTime());
    }

    private static <T> void assertRefused(TieredRepository<T, ?> repository, T entity, String field, String reason) {
        assertThatThrownBy(() -> repository.save(entity))
                .isInstanceOf(DataIntegrityViolationException.class)
                .hasMessageContainingAll(field, reason);
    }

    private static <T, K> void assertKept(
            Class<? extends TieredRepository<T, K>> type, Function<T, K> key, List<T> given) {
        assertStoredAs(type, key, given, given);
    }

    private static <T, K> void assertStoredAs(
            Class<? extends TieredRepository<T, K>> type, Function<T, K> key, List<T> given, List<T> expected) {
        String entity = given.get(0).getClass().getSimpleName().toLowerCase(Locale.ROOT);
        List<K> keys = given.stream().map(key).toList();
        Consumer<List<T>> check =
                found -> assertThat(found).usingRecursiveComparison().isEqualTo(expected);
        Function<Fleet.Member, List<String>> tiers = member -> member.instance()
                .tiersDuring(entity, () -> check.accept(member.get(type).findAllById(keys)));

        // The application's connection has other session settings than the library's own.
        a.get(TransactionTemplate.class).executeWithoutResult(transaction -> {
            check.accept(a.get(type).saveAll(given));
            check.accept(a.get(type).findAllById(keys));
            transaction.setRollbackOnly();
        });
        check.accept(a.get(type).saveAll(given));
        fleet.settle();
        assertThat(tiers.apply(a)).containsExactly("mysql");
        assertThat(tiers.apply(a)).containsExactly("local");
        assertThat(tiers.apply(b)).containsExactly("shared");
    }
}
