package io.tieredstore.model;

import io.tieredstore.annotation.Adopted;
import io.tieredstore.annotation.Counters;
import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.support.TieredConfigurationException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.Version;

/** An entity class with its annotations read and checked. */
public final class ShardedEntity<T> {

    public static final int MAX_SHARDS = 4096;

    private static final Set<Class<?>> KEY_TYPES = Set.of(Long.class, long.class, String.class, UUID.class);
    private static final Set<Class<?>> VERSION_TYPES = Set.of(Long.class, long.class, Integer.class, int.class);

    private final EntityModel<T> model;
    private final Sharded sharded;
    private final @Nullable String adoptedTable;
    private final Attribute id;
    private final @Nullable Attribute version;
    private final TableFamily family;

    public ShardedEntity(Class<T> type) {
        this(type, Conversions.NONE);
    }

    public ShardedEntity(Class<T> type, Conversions conversions) {
        String label = type.getSimpleName();
        Adopted adopted = type.getAnnotation(Adopted.class);
        this.adoptedTable = adopted == null ? null : Names.adopted(adopted.table(), label);
        this.sharded = shardingOf(type, adopted);
        if (type.isAnnotationPresent(Counters.class)) {
            throw new TieredConfigurationException(
                    label + " has both @Sharded and @Counters.",
                    "Remove @Counters, which is for entities without a table.");
        }
        this.model = new EntityModel<>(type, conversions);
        this.id = findId(model);
        this.version = findVersion(model, id);
        if (sharded.shards() < 1 || sharded.shards() > MAX_SHARDS) {
            throw new TieredConfigurationException(
                    label + " has @Sharded(shards = " + sharded.shards() + ").", "Use 1 to " + MAX_SHARDS + ".");
        }
        if (sharded.period() != ShardPeriod.NONE && id.column().storage() != Storage.INTEGER) {
            throw new TieredConfigurationException(
                    label + " is sharded by " + sharded.period() + ", but its "
                            + id.javaType().getSimpleName() + " key holds no time.",
                    "Use a Long key, or remove the period from @Sharded.");
        }
        this.family = new TableFamily(
                Names.table(nameOf(type), label, adopted == null ? "@Sharded" : "@Adopted"),
                sharded.shards(),
                sharded.period(),
                List.of(id.column().name()),
                model.attributes().stream().map(Attribute::column).toList());
    }

    /** Whether the class is meant to have rows in MySQL. */
    public static boolean isOne(Class<?> type) {
        return type.isAnnotationPresent(Sharded.class) || type.isAnnotationPresent(Adopted.class);
    }

    /** Its name in the properties and the catalog. */
    public static String nameOf(Class<?> type) {
        String given = shardingOf(type, type.getAnnotation(Adopted.class)).name();
        return given.isEmpty() ? Names.snakeCase(type.getSimpleName()) : given;
    }

    // An adopted table is one shard without periods.
    private static Sharded shardingOf(Class<?> type, @Nullable Adopted adopted) {
        Sharded sharded = type.getAnnotation(Sharded.class);
        if (sharded != null && adopted != null) {
            throw new TieredConfigurationException(
                    type.getSimpleName() + " has both @Adopted and @Sharded.",
                    "Keep @Adopted until a Shard job has moved the table, and then put @Sharded in its place.");
        }
        if (adopted != null) {
            return AnnotationUtils.synthesizeAnnotation(
                    Map.of("name", adopted.name(), "allowFullScan", adopted.allowFullScan()), Sharded.class, type);
        }
        if (sharded == null) {
            throw new TieredConfigurationException(
                    type.getSimpleName() + " has a TieredRepository but no @Sharded.",
                    "Annotate it, for example with @Sharded(shards = 4), or with @Adopted if its table exists already.");
        }
        return sharded;
    }

    /** The {@code @Id} field, which must have a key's type. */
    public static Attribute findId(EntityModel<?> model) {
        List<Attribute> ids = model.annotatedWith(Id.class);
        if (ids.isEmpty()) {
            throw new TieredConfigurationException(
                    model.type().getSimpleName() + " has no @Id.",
                    "Annotate its key with org.springframework.data.annotation.Id, not jakarta.persistence.Id.");
        }
        Attribute id = ids.get(0);
        if (!KEY_TYPES.contains(id.javaType())) {
            throw new TieredConfigurationException(
                    id.label() + " is a key of type " + id.javaType().getSimpleName() + ".",
                    "Make it a Long, a String or a UUID.");
        }
        return id;
    }

    private static @Nullable Attribute findVersion(EntityModel<?> model, Attribute id) {
        Attribute version =
                model.annotatedWith(Version.class).stream().findFirst().orElse(null);
        if (version != null && (version.equals(id) || !VERSION_TYPES.contains(version.javaType()))) {
            throw new TieredConfigurationException(
                    version.label() + " cannot be a @Version.", "Use a Long or Integer field other than the key.");
        }
        return version;
    }

    public String name() {
        return family.name();
    }

    public EntityModel<T> model() {
        return model;
    }

    public Sharded sharded() {
        return sharded;
    }

    /** The table that {@code @Adopted} names, or null. */
    public @Nullable String adoptedTable() {
        return adoptedTable;
    }

    public Attribute id() {
        return id;
    }

    public @Nullable Attribute version() {
        return version;
    }

    public TableFamily family() {
        return family;
    }
}
