package io.tieredstore.catalog;

import static java.util.Objects.requireNonNull;

import io.tieredstore.id.IdLayout;
import io.tieredstore.model.CachePolicy;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.TableFamily;
import io.tieredstore.routing.Periods;
import io.tieredstore.sql.Databases;
import io.tieredstore.sql.Pool;
import io.tieredstore.sql.Sql;
import io.tieredstore.support.Hashes;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.CannotAcquireLockException;
import tools.jackson.databind.json.JsonMapper;

/** Reads and changes the record of families and epochs. */
public final class Catalog {

    /** How far behind {@link #recentView()} may be. */
    public static final Duration MAX_VIEW_AGE = Duration.ofSeconds(2);

    private static final JsonMapper JSON = JsonMapper.builder().build();
    private static final int SCHEMA_LOCK_SECONDS = 50;

    // Revisions and epochs follow the server's clock too, so that a restored catalog does not repeat old ones.
    private static final String NOW = "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))";
    private static final Sql NEXT_REVISION = Sql.of("INSERT INTO tiered_setting VALUES ('revision', " + NOW
            + ") ON DUPLICATE KEY UPDATE value = GREATEST(CAST(value AS SIGNED) + 1, " + NOW + ")");

    private final StoreIdentity identity;
    private final Databases databases;
    private final IdLayout layout;
    private final Pool pool;
    private final ConcurrentMap<String, FamilyTables> tables = new ConcurrentHashMap<>();
    private final AtomicReference<CatalogView> latest = new AtomicReference<>(new CatalogView(-1, Map.of(), Map.of()));

    private final Set<FamilyTables> declaredHere = ConcurrentHashMap.newKeySet();
    private volatile long refreshedAt = System.nanoTime() - MAX_VIEW_AGE.toNanos();

    public Catalog(Databases databases, IdLayout layout) {
        this.identity = StoreIdentity.open(databases, layout);
        this.databases = databases;
        this.layout = layout;
        this.pool = identity.home().control();
    }

    public StoreIdentity identity() {
        return identity;
    }

    public Databases databases() {
        return databases;
    }

    public IdLayout layout() {
        return layout;
    }

    /** The catalog as last read. */
    public CatalogView view() {
        return requireNonNull(latest.get());
    }

    /** The catalog as it was a moment ago. */
    public CatalogView recentView() {
        return System.nanoTime() - refreshedAt < MAX_VIEW_AGE.toNanos() ? view() : refresh();
    }

    /** The catalog as it is now. Costs one small query if nothing has changed. */
    public CatalogView refresh() {
        long start = System.nanoTime();
        CatalogView current = readView();
        refreshedAt = start;
        return current;
    }

    private CatalogView readView() {
        long revision = Long.parseLong(setting("revision").orElse("0"));
        CatalogView known = view();
        if (known.revision() == revision) {
            return known;
        }
        var families = new HashMap<String, FamilyRecord>();
        var epochs = new HashMap<String, Long>();
        pool.query(Sql.of("SELECT name, definition, epoch FROM tiered_family"), row -> {
            families.put(row.getString(1), JSON.readValue(row.getString(2), FamilyRecord.class));
            epochs.put(row.getString(1), row.getLong(3));
            return true;
        });
        var read = new CatalogView(revision, families, epochs);
        latest.updateAndGet(
                other -> other.revision() == known.revision() || other.revision() < revision ? read : other);
        return read;
    }

    /**
     * Records a family or checks it against its record, and adds new columns to its tables.
     *
     * @param placement the databases that the properties name, or none for the stored ones or all
     */
    public FamilyTables register(TableFamily family, List<String> placement, CachePolicy cache) {
        return register(family, placement, cache, null);
    }

    /** As above, for a family that may be an index. */
    public FamilyTables register(
            TableFamily family, List<String> placement, CachePolicy cache, @Nullable Derivation derivation) {
        placement.forEach(name -> databases.get(name, "'" + family.name() + "'"));
        var declared = new FamilyRecord(
                family,
                placement.isEmpty() ? databases.names() : placement,
                cache.isOff() ? List.of() : List.of(cache.tier()),
                derivation);
        FamilyRecord stored = refresh().families().get(family.name());
        if (stored == null || !stored.merge(declared, !placement.isEmpty()).equals(stored)) {
            withSchemaLock(family.name(), () -> store(declared, !placement.isEmpty()));
        }
        FamilyTables registered = tables(family.name());
        declaredHere.add(registered);
        registered.databases().forEach(name -> databases.get(name, "'" + family.name() + "'"));
        if (!family.keyedByTime()) {
            registered.create(Periods.of(family.period(), System.currentTimeMillis()));
        }
        return registered;
    }

    private void store(FamilyRecord declared, boolean placementIsExplicit) {
        String name = declared.family().name();
        FamilyRecord stored = refresh().families().get(name);
        FamilyRecord merged = stored == null ? declared : stored.merge(declared, placementIsExplicit);
        if (stored != null) {
            List<ColumnDefinition> columns = merged.family().columns();
            tables(name).addColumns(columns.subList(stored.family().columns().size(), columns.size()));
        }
        String definition = JSON.writeValueAsString(merged);
        change(Sql.of(
                "INSERT INTO tiered_family VALUES (?, ?, " + NOW + ") ON DUPLICATE KEY UPDATE definition = ?",
                name,
                definition,
                definition));
        if (stored != null && !stored.caches().equals(merged.caches())) {
            // The Databus has not been invalidating the new cache.
            moveEpochs(List.of(name));
        }
    }

    /** The tables of a family that {@link #view()} has. */
    public FamilyTables tables(String family) {
        return tables.computeIfAbsent(family, name -> new FamilyTables(this, name));
    }

    /** The families that this release declares. */
    public Set<FamilyTables> declaredHere() {
        return Collections.unmodifiableSet(declaredHere);
    }

    /** Kills all that is cached of these families. */
    public void moveEpochs(Collection<String> families) {
        if (!families.isEmpty()) {
            change(Sql.of("UPDATE tiered_family SET epoch = GREATEST(epoch + 1, " + NOW + ") WHERE name IN ")
                    .tuple(families));
        }
    }

    private void change(Sql statement) {
        pool.atomically(transaction -> transaction.commitWith(List.of(NEXT_REVISION, statement)));
        refresh();
    }

    public Optional<String> setting(String name) {
        return pool.queryOne(Sql.of("SELECT value FROM tiered_setting WHERE name = ?", name), row -> row.getString(1));
    }

    public void putSetting(String name, String value) {
        pool.execute(Sql.of(
                "INSERT INTO tiered_setting VALUES (?, ?) ON DUPLICATE KEY UPDATE value = ?", name, value, value));
    }

    public void removeSetting(String name) {
        pool.execute(Sql.of("DELETE FROM tiered_setting WHERE name = ?", name));
    }

    /** The setting, which gets this value if it has none. */
    public String settingOrPut(String name, String value) {
        return setting(name).orElseGet(() -> {
            pool.execute(Sql.of(
                    "INSERT INTO tiered_setting VALUES (?, ?) ON DUPLICATE KEY UPDATE name = name", name, value));
            return setting(name).orElseThrow();
        });
    }

    /** Changes the setting only if it is still as expected, and returns whether it was. */
    public boolean replaceSetting(String name, String expected, String value) {
        return pool.execute(Sql.of(
                        "UPDATE tiered_setting SET value = ? WHERE name = ? AND value = ?", value, name, expected))
                == 1;
    }

    /** Keeps one instance from making tables of an old shape while another adds a column. */
    void withSchemaLock(String family, Runnable work) {
        String lock = "tiered:" + identity.id() + ":" + Long.toHexString(Hashes.of(family));
        identity.home().withPrivateSession(session -> {
            if (session.query(Sql.of("SELECT GET_LOCK(?, ?)", lock, SCHEMA_LOCK_SECONDS), row -> row.getInt(1))
                            .get(0)
                    != 1) {
                throw new CannotAcquireLockException("Another instance has been changing the tables of '" + family
                        + "' for " + SCHEMA_LOCK_SECONDS + " s. Try again when it has finished.");
            }
            work.run();
            return true;
        });
    }

    Pool pool() {
        return pool;
    }
}
