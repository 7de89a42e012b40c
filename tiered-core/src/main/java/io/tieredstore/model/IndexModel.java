package io.tieredstore.model;

import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.annotation.Unique;
import io.tieredstore.support.TieredConfigurationException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * One {@code @IndexContent} or {@code @Unique} of an entity. Both are rows of owner, id and further fields: a unique
 * value is an owner that may have only one row.
 *
 * @param attributes the entity's fields that an index row has, in its order
 */
public record IndexModel(TableFamily family, List<Attribute> attributes, boolean unique) {

    /** Where the owner is in an index row. */
    public static final int OWNER = 0;

    /** Where the entity's id is in an index row. */
    public static final int ID = 1;

    private static final Set<Class<?>> OWNER_TYPES =
            Set.of(Long.class, Integer.class, Short.class, String.class, UUID.class);

    public static List<IndexModel> of(ShardedEntity<?> entity) {
        return of(entity, entity.family().shards());
    }

    /** As they are if the entity has this many shards. */
    public static List<IndexModel> of(ShardedEntity<?> entity, int shards) {
        var indexes = new ArrayList<IndexModel>();
        for (IndexContent declared : entity.model().type().getAnnotationsByType(IndexContent.class)) {
            indexes.add(index(entity, declared, shards));
        }
        entity.model().annotatedWith(Unique.class).forEach(attribute -> indexes.add(unique(entity, attribute, shards)));
        var names = new HashSet<>(Set.of(entity.name()));
        for (IndexModel index : indexes) {
            if (!names.add(index.name())) {
                throw new TieredConfigurationException(
                        entity.model().type().getSimpleName() + " has two sets of tables named '" + index.name() + "'.",
                        "Merge the two indexes, or give one another name.");
            }
        }
        return indexes;
    }

    private static IndexModel index(ShardedEntity<?> entity, IndexContent declared, int entityShards) {
        String label = entity.model().type().getSimpleName();
        Attribute owner = field(entity, declared.owner());
        var attributes = new ArrayList<>(List.of(owner, entity.id()));
        for (String name : declared.index()) {
            Attribute field = field(entity, name);
            if (attributes.contains(field) || field.plainType() == byte[].class || field.isJson()) {
                throw new TieredConfigurationException(
                        field.label() + " cannot be an index field.",
                        "List each field once, and neither the owner, the id, a byte[] nor one that is stored as JSON.");
            }
            attributes.add(field);
        }
        if (declared.shards() < 0 || declared.shards() > ShardedEntity.MAX_SHARDS) {
            throw new TieredConfigurationException(
                    label + " has @IndexContent(shards = " + declared.shards() + ").",
                    "Use 1 to " + ShardedEntity.MAX_SHARDS + ".");
        }
        String name = declared.name().isEmpty()
                ? entity.name() + "_by_" + owner.column().name().toLowerCase(Locale.ROOT)
                : declared.name();
        ShardPeriod period = declared.byPeriod() ? entity.family().period() : ShardPeriod.NONE;
        if (period != ShardPeriod.NONE) {
            Names.table(directoryName(name), label, "@IndexContent");
        }
        int shards = declared.shards() == 0 ? entityShards : declared.shards();
        return new IndexModel(
                family(Names.table(name, label, "@IndexContent"), shards, period, attributes), attributes, false);
    }

    private static IndexModel unique(ShardedEntity<?> entity, Attribute value, int shards) {
        String given = value.property().getRequiredAnnotation(Unique.class).name();
        String name = Names.table(
                given.isEmpty()
                        ? entity.name() + "_unique_" + value.column().name().toLowerCase(Locale.ROOT)
                        : given,
                value.label(),
                "@Unique");
        List<Attribute> attributes = List.of(value, entity.id());
        return new IndexModel(family(name, shards, ShardPeriod.NONE, attributes), attributes, true);
    }

    private static Attribute field(ShardedEntity<?> entity, String name) {
        return entity.model()
                .attribute(name)
                .orElseThrow(() -> new TieredConfigurationException(
                        "@IndexContent on " + entity.model().type().getSimpleName() + " names '" + name
                                + "', which is no stored field.",
                        "Use one of "
                                + entity.model().attributes().stream()
                                        .map(Attribute::name)
                                        .toList() + "."));
    }

    private static TableFamily family(String name, int shards, ShardPeriod period, List<Attribute> attributes) {
        Attribute owner = attributes.get(OWNER);
        Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(owner.plainType());
        if (owner.equals(attributes.get(ID)) || !(type.isEnum() || OWNER_TYPES.contains(type))) {
            throw new TieredConfigurationException(
                    owner.label() + " can be neither an owner nor @Unique.",
                    "Use a field other than the id that is an integer, a String, an enum or a UUID.");
        }
        var columns = new ArrayList<>(attributes.stream().map(Attribute::column).toList());
        ColumnDefinition column = owner.column();
        String sqlType = column.storage() == Storage.TEXT ? "VARCHAR(" + Keys.MAX_LENGTH + ")" : column.sqlType();
        columns.set(OWNER, new ColumnDefinition(column.name(), sqlType, column.storage(), null));
        return new TableFamily(
                name, shards, period, List.of(column.name(), columns.get(ID).name()), columns);
    }

    public static String directoryName(String index) {
        return index + "_periods";
    }

    /** The tables that list each owner's periods, if the index has periods. */
    public static Optional<TableFamily> directoryOf(TableFamily index) {
        if (index.period() == ShardPeriod.NONE) {
            return Optional.empty();
        }
        ColumnDefinition owner = index.columns().get(OWNER);
        var period = new ColumnDefinition(
                owner.name().equalsIgnoreCase("period") ? "period_" : "period", "INT", Storage.INTEGER, null);
        return Optional.of(new TableFamily(
                directoryName(index.name()),
                index.shards(),
                ShardPeriod.NONE,
                List.of(owner.name(), period.name()),
                List.of(owner, period)));
    }

    public String name() {
        return family.name();
    }

    public Attribute owner() {
        return attributes.get(OWNER);
    }

    /** The index row for a row of the entity. */
    public @Nullable Object[] project(@Nullable Object[] contentRow) {
        var row = new Object[attributes.size()];
        Arrays.setAll(row, i -> contentRow[attributes.get(i).position()]);
        return row;
    }
}
