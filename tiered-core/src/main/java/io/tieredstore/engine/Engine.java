package io.tieredstore.engine;

import io.tieredstore.cache.Caches;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.CatalogIdLedger;
import io.tieredstore.databus.Databus;
import io.tieredstore.entity.EntitySettings;
import io.tieredstore.entity.EntityStore;
import io.tieredstore.entity.Infrastructure;
import io.tieredstore.id.Ids;
import io.tieredstore.index.IndexBuilder;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.sql.Databases;
import io.tieredstore.sql.Transactions;
import io.tieredstore.support.Chore;
import io.tieredstore.support.Closer;
import io.tieredstore.support.Meters;
import io.tieredstore.support.TieredConfigurationException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** One running instance of the store. */
public final class Engine implements AutoCloseable {

    private static final Duration CREATE_AHEAD_EVERY = Duration.ofMinutes(10);

    private final Closer closer = new Closer();
    private final EngineSettings settings;
    private final Infrastructure infrastructure;
    private final Map<String, EntityStore<?>> stores = new ConcurrentHashMap<>();

    public Engine(EngineSettings settings, Meters meters) {
        this.settings = settings;
        try {
            Databases databases = closer.add(new Databases(settings.databases()));
            if (settings.databusEnabled()) {
                Databus.checkRequirements(databases);
            }
            var catalog = new Catalog(databases, settings.idLayout());
            this.infrastructure = new Infrastructure(
                    catalog,
                    new Transactions(databases, settings.applicationDataSource()),
                    closer.add(new Ids(settings.idLayout(), new CatalogIdLedger(catalog), InstantSource.system())),
                    closer.add(new Caches(settings.caches(), catalog, meters)),
                    meters);
        } catch (RuntimeException e) {
            closer.close();
            throw e;
        }
    }

    /** The store of an entity. The first call records it in the catalog and makes its tables. */
    @SuppressWarnings("unchecked") // The types are compared.
    public synchronized <T> EntityStore<T> store(ShardedEntity<T> entity, EntitySettings entitySettings) {
        EntityStore<?> store = stores.get(entity.name());
        if (store == null) {
            store = new EntityStore<>(entity, entitySettings, infrastructure);
            stores.put(entity.name(), store);
        }
        Class<?> owner = store.entity().model().type();
        if (owner != entity.model().type()) {
            throw new TieredConfigurationException(
                    owner.getName() + " and " + entity.model().type().getName() + " are both named '" + entity.name()
                            + "'.",
                    "Give one of them another @Sharded(name = ...).");
        }
        return (EntityStore<T>) store;
    }

    /** Starts the background work. Reads and writes work before that too, without the shared tier. */
    public void start() {
        Catalog catalog = infrastructure.catalog();
        closer.add(Chore.every(
                CREATE_AHEAD_EVERY,
                "table-creation",
                () -> catalog.view()
                        .families()
                        .keySet()
                        .forEach(family -> catalog.tables(family).createAhead(System.currentTimeMillis()))));
        closer.add(new Databus(
                catalog,
                infrastructure.caches(),
                settings.caches().maxStaleness(),
                settings.databusEnabled(),
                infrastructure.meters()));
        closer.add(Chore.every(Duration.ofSeconds(2), "index-building", new IndexBuilder(catalog)));
    }

    public Ids ids() {
        return infrastructure.ids();
    }

    public Set<String> entityNames() {
        return Set.copyOf(stores.keySet());
    }

    @Override
    public void close() {
        closer.close();
    }
}
