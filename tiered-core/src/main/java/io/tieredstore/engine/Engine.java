package io.tieredstore.engine;

import io.tieredstore.cache.Caches;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.CatalogIdLedger;
import io.tieredstore.catalog.DdlMode;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.counter.EntityCounters;
import io.tieredstore.databus.Databus;
import io.tieredstore.entity.CounterStore;
import io.tieredstore.entity.EntitySettings;
import io.tieredstore.entity.EntityStore;
import io.tieredstore.entity.Infrastructure;
import io.tieredstore.flow.Flows;
import io.tieredstore.hbase.HBaseConnection;
import io.tieredstore.id.Ids;
import io.tieredstore.index.IndexBuilder;
import io.tieredstore.listener.Subscriptions;
import io.tieredstore.membership.MemberType;
import io.tieredstore.membership.MembershipFilter;
import io.tieredstore.model.CounterEntity;
import io.tieredstore.model.EntityModel;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.monitor.Monitor;
import io.tieredstore.ops.Automation;
import io.tieredstore.ops.OperationSettings;
import io.tieredstore.ops.TieredOperations;
import io.tieredstore.ops.inspection.Inspection;
import io.tieredstore.ops.inspection.Inspector;
import io.tieredstore.ops.schema.MissingSql;
import io.tieredstore.redis.DurableRedis;
import io.tieredstore.sql.Databases;
import io.tieredstore.sql.Transactions;
import io.tieredstore.stream.StoreKind;
import io.tieredstore.stream.StreamEntity;
import io.tieredstore.stream.StreamStore;
import io.tieredstore.support.Chore;
import io.tieredstore.support.Closer;
import io.tieredstore.support.Meters;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One running instance of the store. */
public final class Engine implements AutoCloseable {

    private static final Duration CREATE_AHEAD_EVERY = Duration.ofMinutes(10);

    private final Closer closer = new Closer();
    private final EngineSettings settings;
    private final Infrastructure infrastructure;
    private final HBaseConnection hbase;
    private final Subscriptions subscriptions;
    private final Flows flows;
    private final Monitor monitor;
    private final Inspector inspector;
    private final OpenedStores opened = new OpenedStores();
    private final Automation automation;
    private final TieredOperations operations;
    private volatile @Nullable DurableRedis durableRedis;

    public Engine(EngineSettings settings, MonitoringSettings monitoring, OperationSettings operating, Meters meters) {
        this.settings = settings;
        try {
            Databases databases = closer.add(new Databases(settings.databases()));
            if (settings.databusEnabled()) {
                Databus.checkRequirements(databases);
            }
            Catalog catalog = operating.ddl() == DdlMode.AUTO
                    ? new Catalog(databases, settings.idLayout(), DdlMode.AUTO)
                    : MissingSql.validate(
                            databases, settings.idLayout(), operating.declared().get(), operating.ddlFolder());
            this.infrastructure = new Infrastructure(
                    catalog,
                    new Transactions(databases, settings.applicationDataSource()),
                    closer.add(new Ids(settings.idLayout(), new CatalogIdLedger(catalog), InstantSource.system())),
                    closer.add(new Caches(settings.caches(), catalog, meters)),
                    meters);
            this.hbase = closer.add(new HBaseConnection(settings.hbase(), catalog));
            this.subscriptions = new Subscriptions(catalog, meters, settings.databusEnabled());
            this.flows = new Flows(catalog, subscriptions, settings.caches().redis(), this::durableRedis, hbase);
            this.monitor = closer.add(new Monitor(catalog, meters, monitoring.slowQuery()));
            this.automation = new Automation(catalog, opened, operating, settings.databusEnabled());
            this.inspector = new Inspector(
                    new Inspection(
                            catalog,
                            monitor,
                            infrastructure.caches(),
                            () -> durableRedis,
                            subscriptions,
                            automation.instances(),
                            () -> operations().jobs(),
                            settings.databusEnabled()),
                    monitoring.inspection());

            this.operations = new TieredOperations(
                    catalog, infrastructure.caches(), opened, automation, monitor, inspector, subscriptions);
        } catch (RuntimeException e) {
            closer.close();
            throw e;
        }
    }

    /** The store of an entity. The first call records it in the catalog and makes its tables. */
    public <T> EntityStore<T> store(ShardedEntity<T> entity, EntitySettings entitySettings) {
        EntityModel<T> model = entity.model();
        automation.checkTypes(entity.family());
        return opened.open(
                entity.name(),
                model.type(),
                entity.adoptedTable() == null ? "@Sharded" : "@Adopted",
                () -> new EntityStore<>(
                        entity,
                        entitySettings,
                        infrastructure,
                        model.counters().isEmpty() ? null : counters(entity.name(), model)));
    }

    public <T> CounterStore<T> store(CounterEntity<T> entity) {
        return opened.open(
                entity.name(),
                entity.model().type(),
                "@Counters",
                () -> new CounterStore<>(entity, counters(entity.name(), entity.model())));
    }

    public <T> MembershipFilter<T> filter(MemberType<T> type) {
        return opened.open(
                type.name(),
                type.type(),
                "@Membership",
                () -> new MembershipFilter<>(type, infrastructure.catalog(), durableRedis(), infrastructure.meters()));
    }

    /** A stream. {@code kind} is null for the store that has it, and MySQL if it is new. */
    public <T> StreamStore<T> stream(StreamEntity<T> entity, List<String> databases, @Nullable StoreKind kind) {
        automation.checkTypes(entity.family());
        return opened.open(entity.name(), entity.model().type(), "@DeviceStream", () -> {
            var stream = new StreamStore<>(
                    entity, databases, kind, infrastructure.catalog(), hbase, infrastructure.meters());
            closer.add(Chore.every(CREATE_AHEAD_EVERY, "stream-" + entity.name(), stream::maintain));
            return stream;
        });
    }

    private <T> EntityCounters<T> counters(String name, EntityModel<T> model) {
        return new EntityCounters<>(
                name,
                model,
                infrastructure.catalog(),
                infrastructure.transactions(),
                durableRedis(),
                infrastructure.meters());
    }

    // Opened on first need, so that other applications may use a Redis that is only a cache.
    private synchronized DurableRedis durableRedis() {
        DurableRedis redis = durableRedis;
        if (redis == null) {
            redis = closer.add(new DurableRedis(settings.durableRedis(), infrastructure.meters()));
            durableRedis = redis;
        }
        return redis;
    }

    /** Starts the background work. Reads and writes work before that too, without the shared tier. */
    public void start() {
        Catalog catalog = infrastructure.catalog();
        closer.add(Chore.every(
                CREATE_AHEAD_EVERY,
                "table-creation",
                () -> catalog.declaredHere().stream()
                        .filter(tables -> !tables.stored().family().keyedByTime())
                        .forEach(tables -> tables.createAhead(System.currentTimeMillis()))));
        // So that rows of any period can be found while the catalog's database is down.
        closer.add(Chore.every(
                CREATE_AHEAD_EVERY, "periods", () -> catalog.declaredHere().forEach(FamilyTables::placements)));
        closer.add(new Databus(
                catalog,
                infrastructure.caches(),
                settings.caches().maxStaleness(),
                settings.databusEnabled(),
                infrastructure.meters()));
        closer.add(Chore.every(Duration.ofSeconds(2), "index-building", new IndexBuilder(catalog)));
        closer.add(automation).start();
        closer.add(inspector).start();
    }

    /** They deliver once they are started, which should be after the engine. */
    public Subscriptions subscriptions() {
        return subscriptions;
    }

    public TieredOperations operations() {
        return operations;
    }

    /** The name of the database that has the catalog. */
    public String catalogDatabase() {
        return infrastructure.catalog().identity().home().name();
    }

    public Monitor monitor() {
        return monitor;
    }

    public Flows flows() {
        return flows;
    }

    public Infrastructure infrastructure() {
        return infrastructure;
    }

    /** Drops all that this instance has in its heap of rows and counters. */
    public void clearLocal() {
        infrastructure.caches().clearLocal();
        opened.names().forEach(name -> opened.counters(name).ifPresent(EntityCounters::clearLocal));
    }

    public Transactions transactions() {
        return infrastructure.transactions();
    }

    public Ids ids() {
        return infrastructure.ids();
    }

    /** The names of the entities that have tables. */
    public Set<String> entityNames() {
        return opened.namesWithTables();
    }

    @Override
    public void close() {
        subscriptions.close();
        flows.close();
        closer.close();
    }
}
