package io.tieredstore.entity;

import io.tieredstore.catalog.TableDescription;
import io.tieredstore.model.Attribute;
import io.tieredstore.model.CachePolicy;
import io.tieredstore.model.IndexModel;
import io.tieredstore.model.Keys;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.model.Storage;
import io.tieredstore.sql.Sql;
import io.tieredstore.support.TieredConfigurationException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.springframework.util.ClassUtils;

/** Refuses an entity and a table that do not fit each other. */
final class AdoptionRules {

    private static final Map<String, Integer> BITS =
            Map.of("tinyint", 8, "smallint", 16, "mediumint", 24, "int", 32, "bigint", 64);

    private final ShardedEntity<?> entity;
    private final TableDescription table;
    private final String name;

    AdoptionRules(ShardedEntity<?> entity, TableDescription table) {
        this.entity = entity;
        this.table = table;
        this.name = table.table().name();
    }

    void check(CachePolicy cache) {
        require(
                table.isInnoDb(),
                name + " is " + (table.engine().isEmpty() ? "a view" : "a " + table.engine() + " table")
                        + ", and has no transactions or row locks of its own.",
                "Adopt an InnoDB table. ALTER TABLE … ENGINE=InnoDB converts one.");
        entity.model().attributes().forEach(this::checkColumn);
        checkKey();
        IndexModel.of(entity).forEach(this::checkIndex);
        Attribute version = entity.version();
        if (version != null) {
            require(
                    !version.javaType().isPrimitive(),
                    version.label() + " is a primitive, so an existing row at version 0 would pass for a new one.",
                    "Make it a Long or an Integer.");
        }
        require(
                cache.isOff() || table.cascades().isEmpty(),
                "The foreign keys " + table.cascades() + " change rows of " + name
                        + " without a trace in the binlog, so its caches would go stale.",
                "Make them RESTRICT and change those rows by statements, or go without caches: @Cached(tier = CacheTier.NONE, local = false).");
    }

    private TableDescription.Column columnOf(Attribute attribute) {
        return table.column(attribute.column().name())
                .orElseThrow(() -> new TieredConfigurationException(
                        name + " has no column " + attribute.column().name() + " for " + attribute.label() + ".",
                        "Name one of " + table.columns().keySet()
                                + " with @Column, add the column yourself, or mark the field @Transient."));
    }

    private void checkColumn(Attribute attribute) {
        TableDescription.Column column = columnOf(attribute);
        require(
                fits(attribute, column),
                attribute.label() + " is a " + attribute.plainType().getSimpleName() + ", which does not fit " + name
                        + "." + column.name() + " of type " + column.type() + ".",
                typeFor(column)
                        .map(type -> "Make it " + type + ".")
                        .orElse("No field can have that type. Leave the column out."));
        if (attribute.plainType() == Instant.class && column.kind().equals("datetime")) {
            require(
                    table.table()
                            .database()
                            .work()
                            .query(Sql.of("SELECT NOW() = UTC_TIMESTAMP()"), row -> row.getBoolean(1))
                            .get(0),
                    attribute.label() + " is an Instant, but a DATETIME has no zone, and the server's is not UTC.",
                    "Make it a LocalDateTime.");
        }
    }

    private static boolean fits(Attribute attribute, TableDescription.Column column) {
        String kind = column.kind();
        String own = attribute.column().sqlType().toLowerCase(Locale.ROOT);
        return switch (attribute.column().storage()) {
            case INTEGER ->
                column.type().equals("bit(1)")
                        || (own.equals("boolean")
                                ? kind.equals("tinyint")
                                : bitsOf(column) <= BITS.getOrDefault(own, 0));
            case REAL ->
                kind.equals("float")
                        || (kind.equals("double")
                                && ClassUtils.resolvePrimitiveIfNecessary(attribute.plainType()) != Float.class);
            case DECIMAL -> kind.equals("decimal") && scaleOf(column.type()) <= scaleOf(own);
            case TEXT -> isText(kind);
            case BYTES -> isBytes(kind);
            case UUID_BYTES -> column.type().equals("binary(16)");
            case DATETIME ->
                kind.equals("datetime") || (kind.equals("timestamp") && attribute.plainType() != LocalDateTime.class);
            case DATE -> kind.equals("date");
            case TIME -> kind.equals("time");
        };
    }

    /** Of the signed integer that holds its values. A Long serves BIGINT UNSIGNED too, and reading a larger value fails. */
    private static int bitsOf(TableDescription.Column column) {
        Integer bits = BITS.get(column.kind());
        return bits == null
                ? Integer.MAX_VALUE
                : Math.min(Long.SIZE, bits + (column.type().contains("unsigned") ? 1 : 0));
    }

    private static int scaleOf(String decimalType) {
        return Integer.parseInt(decimalType.replaceFirst(".*,(\\d+)\\).*", "$1"));
    }

    private static boolean isText(String kind) {
        return kind.matches("(var)?char|.*text|enum|set|json");
    }

    private static boolean isBytes(String kind) {
        return kind.matches("(var)?binary|.*blob");
    }

    private static Optional<String> typeFor(TableDescription.Column column) {
        String kind = column.kind();
        if (BITS.containsKey(kind)) {
            return Optional.of(bitsOf(column) > Integer.SIZE ? "a Long" : "an Integer");
        }
        if (isText(kind) || isBytes(kind)) {
            return Optional.of(isText(kind) ? "a String" : "a byte[]");
        }
        return Optional.ofNullable(
                switch (kind) {
                    case "bit" -> column.type().equals("bit(1)") ? "a Boolean" : null;
                    case "float", "double" -> "a Double";
                    case "decimal" -> "a BigDecimal of at least its scale";
                    case "datetime" -> "a LocalDateTime";
                    case "timestamp" -> "an Instant";
                    case "date" -> "a LocalDate";
                    case "time" -> "a LocalTime";
                    default -> null;
                });
    }

    private void checkKey() {
        List<String> key = table.primaryKey();
        require(
                key.size() == 1,
                name + (key.isEmpty() ? " has no primary key." : " has a primary key of several columns, " + key + "."),
                "Give it a primary key of one column, such as a BIGINT AUTO_INCREMENT.");
        TableDescription.Column column = columnOf(entity.id());
        require(
                key.get(0).equalsIgnoreCase(column.name()),
                entity.id().label() + " is the @Id, but the primary key of " + name + " is " + key.get(0) + ".",
                "Put @Id on the field of that column.");
        if (entity.id().column().storage() == Storage.TEXT) {
            require(
                    column.kind().endsWith("char") && column.length() <= Keys.MAX_LENGTH,
                    "The primary key of " + name + " is " + column.type() + ".",
                    "Make it a CHAR or VARCHAR of at most " + Keys.MAX_LENGTH + " characters.");
            require(
                    column.isExact() || entity.model().counters().isEmpty(),
                    name + " takes several spellings of a key for the same, and each would get counters of its own.",
                    "Keep the counters in an entity of their own, under the key as the row has it.");
        }
    }

    private void checkIndex(IndexModel index) {
        String column = columnOf(index.owner()).name();
        require(
                table.keys().stream()
                        .anyMatch(key -> index.unique() ? key.unique() && key.isOnly(column) : key.startsWith(column)),
                index.owner().label()
                        + (index.unique()
                                ? " is @Unique, but " + name + " has no unique key of that column alone."
                                : " is an owner, but no key of " + name
                                        + " starts with its column, so each query would read the whole table."),
                "Run ALTER TABLE " + name + " ADD " + (index.unique() ? "UNIQUE " : "") + "KEY (" + column + ").");
    }

    private static void require(boolean holds, String problem, String remedy) {
        if (!holds) {
            throw new TieredConfigurationException(problem, remedy);
        }
    }
}
