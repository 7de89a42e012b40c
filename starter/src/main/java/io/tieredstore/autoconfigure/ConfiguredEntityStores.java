package io.tieredstore.autoconfigure;

import io.micrometer.observation.ObservationRegistry;
import io.tieredstore.annotation.Cached;
import io.tieredstore.autoconfigure.TieredProperties.CacheProperties;
import io.tieredstore.autoconfigure.TieredProperties.EntityProperties;
import io.tieredstore.engine.Engine;
import io.tieredstore.entity.EntitySettings;
import io.tieredstore.entity.EntityStore;
import io.tieredstore.entity.Store;
import io.tieredstore.flow.FlowSettings;
import io.tieredstore.membership.MemberType;
import io.tieredstore.membership.MembershipFilter;
import io.tieredstore.model.CachePolicy;
import io.tieredstore.model.Conversions;
import io.tieredstore.model.CounterEntity;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.monitor.RepositoryCalls;
import io.tieredstore.repository.internal.EntityStores;
import io.tieredstore.stream.StoreKind;
import io.tieredstore.stream.StreamEntity;
import io.tieredstore.stream.StreamStore;
import io.tieredstore.support.TieredConfigurationException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.DurationStyle;

/** Combines each entity's annotations with its properties, and opens its store. */
final class ConfiguredEntityStores implements EntityStores {

    private static final Cached DEFAULT_CACHING =
            org.springframework.core.annotation.AnnotationUtils.synthesizeAnnotation(Cached.class);
    private static final EntityProperties NOTHING_SET =
            new EntityProperties(List.of(), List.of(), null, new CacheProperties(null, null, null));

    private final Engine engine;
    private final Conversions conversions;
    private final Observations observations;
    private final Map<String, EntityProperties> properties;
    private final Map<Class<?>, Store<?>> opened = new HashMap<>();

    ConfiguredEntityStores(
            Engine engine,
            Map<String, EntityProperties> properties,
            Conversions conversions,
            Observations observations) {
        this.conversions = conversions;
        this.observations = observations;
        this.engine = engine;
        this.properties = properties;
    }

    @Override
    @SuppressWarnings("unchecked") // Each store is kept under its own type.
    public synchronized <T> Store<T> of(Class<T> type) {
        return (Store<T>) opened.computeIfAbsent(
                type,
                t -> CounterEntity.of(type)
                        .<Store<?>>map(engine::store)
                        .orElseGet(() -> open(new ShardedEntity<>(type, conversions))));
    }

    @Override
    public <T> MembershipFilter<T> filterOf(MemberType<T> type) {
        return engine.filter(type);
    }

    @Override
    public <T> StreamStore<T> streamOf(StreamEntity<T> entity) {
        EntityProperties given = propertiesOf(entity.name(), properties);
        if (!given.indexDatabases().isEmpty() || !given.cache().equals(NOTHING_SET.cache())) {
            throw new TieredConfigurationException(
                    "'" + entity.name() + "' is a stream, which has no cache and no index.",
                    "Keep only store and databases under tiered.entities." + entity.name() + ".");
        }
        return engine.stream(entity, given.databases(), given.store());
    }

    @Override
    public RepositoryCalls calls() {
        return engine.monitor().calls();
    }

    @Override
    public @Nullable Supplier<ObservationRegistry> observations() {
        return observations.areOn() ? observations : null;
    }

    @Override
    public Conversions conversions() {
        return conversions;
    }

    static EntityProperties propertiesOf(String entity, Map<String, EntityProperties> properties) {
        return properties.entrySet().stream()
                .filter(entry -> sameName(entry.getKey(), entity))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(NOTHING_SET);
    }

    private EntityStore<?> open(ShardedEntity<?> entity) {
        EntityProperties given = propertiesOf(entity.name(), properties);
        if (given.store() == StoreKind.HBASE) {
            throw new TieredConfigurationException(
                    "tiered.entities." + entity.name() + ".store is hbase, but only a @DeviceStream can live there.",
                    "Remove the property.");
        }
        return engine.store(
                entity,
                new EntitySettings(
                        given.databases(),
                        given.indexDatabases(),
                        cachePolicy(entity.model().type(), given.cache())));
    }

    private static CachePolicy cachePolicy(Class<?> type, CacheProperties given) {
        Cached annotation = Objects.requireNonNullElse(type.getAnnotation(Cached.class), DEFAULT_CACHING);
        Duration ttl = given.ttl() != null ? given.ttl() : parse(type, annotation.ttl());
        if (ttl.compareTo(Duration.ofSeconds(1)) < 0 || ttl.compareTo(Duration.ofDays(3650)) > 0) {
            throw badTtl(type, ttl.toString());
        }
        return new CachePolicy(
                Objects.requireNonNullElse(given.tier(), annotation.tier()),
                Objects.requireNonNullElse(given.local(), annotation.local()),
                ttl);
    }

    private static Duration parse(Class<?> type, String ttl) {
        try {
            return DurationStyle.detectAndParse(ttl);
        } catch (IllegalArgumentException e) {
            throw badTtl(type, ttl);
        }
    }

    private static TieredConfigurationException badTtl(Class<?> type, String ttl) {
        return new TieredConfigurationException(
                "The cache ttl of " + type.getSimpleName() + " is '" + ttl + "'.",
                "Give a time from 1s to 3650d, such as 90s, 6h or 2d.");
    }

    /** Once all repositories exist: sets up a flow of one of their entities. */
    synchronized void addFlow(String name, TieredProperties.FlowProperties flow) {
        String property = "tiered.databus.flows." + name;
        if (flow.to() == null) {
            throw new TieredConfigurationException(
                    property + " has no target.", "Set " + property + ".to to redis-hash, redis-json, hbase or mysql.");
        }
        Store<?> store = opened.values().stream()
                .filter(candidate -> sameName(Objects.toString(flow.entity(), ""), candidate.name()))
                .findFirst()
                .orElseThrow(() -> new TieredConfigurationException(
                        property + ".entity names no entity.",
                        "Use one of "
                                + opened.values().stream()
                                        .map(Store::name)
                                        .sorted()
                                        .toList() + "."));
        engine.flows().add(new FlowSettings(name, flow.to(), flow.prefix(), flow.interval()), store);
    }

    /** Once all repositories exist: refuses properties for an entity that none of them has. */
    void checkAllPropertiesAreUsed() {
        Set<String> entities = engine.entityNames();
        for (String name : properties.keySet()) {
            if (entities.stream().noneMatch(entity -> sameName(name, entity))) {
                throw new TieredConfigurationException(
                        "tiered.entities." + name + " names no entity.", "Use one of " + new TreeSet<>(entities) + ".");
            }
        }
    }

    // Environment variables cannot have the underscore, and property files tend to have a dash.
    private static boolean sameName(String property, String entity) {
        return property.replaceAll("[-_]", "").equalsIgnoreCase(entity.replace("_", ""));
    }
}
