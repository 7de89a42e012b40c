package io.tieredstore.catalog;

import static java.util.Objects.requireNonNull;

import io.tieredstore.id.IdLayout;
import io.tieredstore.model.CachePolicy;
import io.tieredstore.model.IndexModel;
import io.tieredstore.model.TableFamily;
import io.tieredstore.sql.Databases;
import io.tieredstore.sql.Pool;
import io.tieredstore.sql.Sql;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** Reads and changes the record of families and epochs. */
public final class Catalog {

    /** How far behind {@link #recentView()} may be. */
    public static final Duration MAX_VIEW_AGE = Duration.ofSeconds(2);

    private static final JsonMapper JSON = JsonMapper.builder().build();

    private static final String MODE = "mode:";

    // Revisions and epochs follow the server's clock too, so that a restored catalog does not repeat old ones.
    private static final String NOW = "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))";
    private static final Sql NEXT_REVISION = Sql.of("INSERT INTO tiered_setting VALUES ('revision', " + NOW
            + ") ON DUPLICATE KEY UPDATE value = GREATEST(CAST(value AS SIGNED) + 1, " + NOW + ")");

    private final StoreIdentity identity;
    private final Databases databases;
    private final IdLayout layout;
    private final Pool pool;
    private final DdlMode ddl;
    private final Settings settings;
    private final SchemaLocks schemaLocks = new SchemaLocks(this);
    private final Switches switches = new Switches(this);
    private final Map<String, Gate> gates = new ConcurrentHashMap<>();
    private final ConcurrentMap<String, FamilyTables> tables = new ConcurrentHashMap<>();
    private final AtomicReference<CatalogView> latest =
            new AtomicReference<>(new CatalogView(-1, Map.of(), Map.of(), Map.of(), Map.of()));

    private final Registry registry = new Registry(this);
    private volatile long refreshedAt = System.nanoTime() - MAX_VIEW_AGE.toNanos();

    public Catalog(Databases databases, IdLayout layout, DdlMode ddl) {
        this.identity = StoreIdentity.open(databases, layout);
        this.ddl = ddl;
        this.databases = databases;
        this.layout = layout;
        this.pool = identity.home().control();
        this.settings = new Settings(pool);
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

    public DdlMode ddl() {
        return ddl;
    }

    public Settings settings() {
        return settings;
    }

    public SchemaLocks schemaLocks() {
        return schemaLocks;
    }

    public Switches switches() {
        return switches;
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
        long revision = Long.parseLong(settings.get("revision").orElse("0"));
        CatalogView known = view();
        if (known.revision() == revision) {
            return known;
        }
        var families = new HashMap<String, FamilyRecord>();
        var epochs = new HashMap<String, Long>();
        var switched = new HashMap<String, Long>();
        pool.query(Sql.of("SELECT name, definition, epoch, switches FROM tiered_family"), row -> {
            families.put(row.getString(1), JSON.readValue(row.getString(2), FamilyRecord.class));
            epochs.put(row.getString(1), row.getLong(3));
            switched.put(row.getString(1), row.getLong(4));
            return true;
        });
        var modes = new HashMap<String, EntityMode>();
        settings.startingWith(MODE).forEach((entity, mode) -> modes.put(entity, EntityMode.valueOf(mode)));
        var read = new CatalogView(revision, families, epochs, switched, modes);
        adopt(known, read);
        return read;
    }

    // The view comes last, so that whoever sees it also sees its effects.
    private synchronized void adopt(CatalogView before, CatalogView read) {
        CatalogView present = view();
        if (present.revision() == before.revision() || present.revision() < read.revision()) {
            tables.forEach((name, family) -> {
                if (!Objects.equals(
                        present.switches().get(name), read.switches().get(name))) {
                    family.forget();
                }
            });
            gates.forEach((entity, gate) -> gate.set(read.modes().getOrDefault(entity, EntityMode.NORMAL)));
            latest.set(read);
        }
    }

    public synchronized Gate gate(String entity) {
        Gate gate = gates.computeIfAbsent(entity, Gate::new);
        gate.set(view().modes().getOrDefault(entity, EntityMode.NORMAL));
        return gate;
    }

    public void setMode(String entity, EntityMode mode) {
        change(
                mode == EntityMode.NORMAL
                        ? Settings.removeStatement(MODE + entity)
                        : Settings.putStatement(MODE + entity, mode.name()));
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
        return registry.register(family, placement, cache, derivation);
    }

    public Registry registry() {
        return registry;
    }

    /** Stores the record, and runs {@code more} in the same transaction. */
    void write(FamilyRecord record, Sql... more) {
        String definition = JSON.writeValueAsString(record);
        change(
                Sql.of(
                        "INSERT INTO tiered_family VALUES (?, ?, " + NOW
                                + ", 0) ON DUPLICATE KEY UPDATE definition = ?",
                        record.name(),
                        definition,
                        definition),
                more);
    }

    /** Changes a family's record. Columns that it gains are added to the tables first. */
    public void amend(String family, UnaryOperator<FamilyRecord> change) {
        schemaLocks.hold(family, () -> amendLocked(family, change));
    }

    /** Records that an index has databases of its own. */
    public void keepApart(String index) {
        Stream.of(IndexModel.directoryName(index), index)
                .filter(view().families()::containsKey)
                .forEach(family -> amend(family, FamilyRecord::keptApart));
    }

    void amendLocked(String family, UnaryOperator<FamilyRecord> change) {
        FamilyRecord stored = requireNonNull(refresh().families().get(family));
        FamilyRecord changed = change.apply(stored);
        if (!changed.equals(stored)) {
            addNewColumns(stored, changed);
            write(changed);
        }
    }

    void addNewColumns(FamilyRecord stored, FamilyRecord next) {
        tables(stored.name())
                .addColumns(next.family().columns().stream()
                        .filter(column -> stored.family().column(column.name()).isEmpty())
                        .toList());
    }

    /** The tables of a family that {@link #view()} has. */
    public FamilyTables tables(String family) {
        return tables.computeIfAbsent(family, name -> new FamilyTables(this, name));
    }

    /** The families that this release declares. */
    public Set<FamilyTables> declaredHere() {
        return registry.declared().keySet();
    }

    /** Those families as this release has them, which may be without some of the stored columns. */
    public List<TableFamily> declarations() {
        return List.copyOf(registry.declared().values());
    }

    /** Kills all that is cached of these families. */
    public void moveEpochs(Collection<String> families) {
        if (!families.isEmpty()) {
            change(newEpochs(families));
        }
    }

    static Sql newEpochs(Collection<String> families) {
        return Sql.of("UPDATE tiered_family SET epoch = GREATEST(epoch + 1, " + NOW + ") WHERE name IN ")
                .tuple(families);
    }

    private void change(Sql statement, Sql... more) {
        List<Sql> all = Stream.concat(Stream.of(NEXT_REVISION, statement), Stream.of(more))
                .toList();
        pool.atomically(transaction -> transaction.commitWith(all));
        refresh();
    }

    /** Makes the changes only if {@code condition} changes a row. */
    void changeIf(Sql condition, List<Sql> statements) {
        pool.atomically(transaction ->
                transaction.execute(List.of(NEXT_REVISION, condition)).get(1) == 1
                        ? transaction.commitWith(statements)
                        : List.of());
        refresh();
    }

    /** A number above all that this has given before, on any instance. */
    public long nextNumber() {
        return pool.atomically(transaction -> {
            transaction.execute(NEXT_REVISION);
            return transaction
                    .query(Sql.of("SELECT value FROM tiered_setting WHERE name = 'revision'"), row -> row.getLong(1))
                    .get(0);
        });
    }

    /** The connections for the catalog's own tables. */
    public Pool pool() {
        return pool;
    }
}
