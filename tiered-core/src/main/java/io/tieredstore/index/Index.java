package io.tieredstore.index;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.tieredstore.cache.Caches;
import io.tieredstore.cache.ReadCounts;
import io.tieredstore.cache.ReadThrough;
import io.tieredstore.cache.Region;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.Derivation;
import io.tieredstore.catalog.FamilyRecord;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.model.CachePolicy;
import io.tieredstore.model.IndexModel;
import io.tieredstore.model.Keys;
import io.tieredstore.model.TableFamily;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.RecentWrites;
import io.tieredstore.sql.SqlRunner;
import io.tieredstore.sql.Transactions;
import io.tieredstore.support.Meters;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataIntegrityViolationException;

/** One index or unique field of an entity, registered in the catalog and ready for queries and writes. */
public final class Index {

    private static final int LISTED_ENTRIES_REMEMBERED = 50_000;

    private final IndexModel model;
    private final IndexTables tables;
    private final Reconciler reconciler;
    private final IndexStatus status;
    private final RecentWrites recentWrites;
    private final @Nullable ReadThrough<Head> heads;
    private final IndexReader reader;

    private final Catalog catalog;
    private final String directoryName;
    private final AtomicLong listedAtEpoch = new AtomicLong();

    // The library removes no directory entry, so one that it has written stays until plain SQL moves the epoch.
    private final Cache<Object, Boolean> listed = Caffeine.newBuilder()
            .maximumSize(LISTED_ENTRIES_REMEMBERED)
            .executor(Runnable::run)
            .build();

    /** {@code placement} names its databases, or none for those of the content. */
    public Index(
            IndexModel model,
            FamilyTables content,
            List<String> placement,
            CachePolicy policy,
            Catalog catalog,
            Caches caches,
            Transactions transactions,
            Meters meters) {
        this.model = model;
        this.catalog = catalog;
        this.directoryName = IndexModel.directoryName(model.name());
        var derivation = new Derivation(content.name(), model.unique());
        FamilyTables own = register(model, content, placement, policy, catalog);
        this.reconciler = new Reconciler(catalog, model.family(), derivation);
        this.tables = reconciler.index();
        this.status = new IndexStatus(catalog, model.family());
        if (!status.isBuilt()
                && reconciler.content().scan(Database::work).findAny().isEmpty()) {
            status.markBuilt();
        }
        this.recentWrites = new RecentWrites(catalog.databases());
        this.heads = policy.isOff()
                ? null
                : caches.open(
                        new Region(model.name(), List.of(own, content), policy, new ReadCounts(meters, model.name())),
                        new Heads(tables, model.unique(), recentWrites));
        this.reader = new IndexReader(
                tables, model.unique(), status, transactions, recentWrites, heads, catalog.gate(content.name()));
    }

    /** Records an index and makes its tables. The fleet then builds it, and the Databus keeps it right. */
    public static FamilyTables register(
            IndexModel model, FamilyTables content, List<String> placement, CachePolicy policy, Catalog catalog) {
        Map<String, FamilyRecord> known = catalog.refresh().families();
        List<String> databases = placement.isEmpty() && !known.containsKey(model.name())
                ? content.stored().spread()
                : placement;
        // The directory first, so that whoever finds the index in the catalog finds both.
        IndexModel.directoryOf(model.family())
                .ifPresent(
                        directory -> catalog.register(asStored(directory, content, known), databases, CachePolicy.OFF));
        FamilyTables own = catalog.register(
                asStored(model.family(), content, known),
                databases,
                policy,
                new Derivation(content.name(), model.unique()));
        if (!placement.isEmpty() && !own.stored().apart()) {
            catalog.keepApart(model.name());
        }
        return own;
    }

    // An index takes its entity's shard count, which a release may declare as it was or as it is.
    private static TableFamily asStored(TableFamily declared, FamilyTables content, Map<String, FamilyRecord> known) {
        FamilyRecord stored = known.get(declared.name());
        return stored != null
                        && (content.stored().adoption() != null
                                || (content.stored().wasResharded()
                                        && content.stored().allowsShards(declared.shards())))
                ? declared.withShards(stored.family().shards())
                : declared;
    }

    public IndexModel model() {
        return model;
    }

    public IndexReader reader() {
        return reader;
    }

    /** Refuses a content row that this index could not hold, and makes the tables of its period. */
    public void prepareFor(@Nullable Object[] contentRow) {
        Object owner = contentRow[model.owner().position()];
        if (owner != null && !Keys.isStorable(owner)) {
            throw new DataIntegrityViolationException(
                    model.owner().label() + " cannot be stored: an owner or unique value has at most " + Keys.MAX_LENGTH
                            + " characters. Shorten it.");
        }
        if (owner != null) {
            tables.tables()
                    .tableFor(
                            owner,
                            requireNonNull(contentRow[
                                    model.attributes().get(IndexModel.ID).position()]));
        }
    }

    public IndexChange newChange() {
        return new IndexChange(this);
    }

    Runnable beginWrite(List<Object> owners) {
        Runnable ended = heads == null ? () -> {} : heads.beginWrite(owners);
        return () -> {
            recentWrites.note(owners);
            ended.run();
        };
    }

    void claim(List<IndexRow> claims, Function<Database, SqlRunner> via) {
        status.checkBuilt();
        new Claims(tables, reconciler.content(), model.owner().label()).claim(claims, via);
    }

    Set<Object> notKnownToBeListed(List<IndexRow> rows) {
        long epoch = catalog.view().epochs().getOrDefault(directoryName, 0L);
        if (listedAtEpoch.get() != epoch) {
            listed.invalidateAll();
            listedAtEpoch.set(epoch);
        }
        Set<Object> entries = tables.entriesFor(rows);
        entries.removeIf(entry -> listed.getIfPresent(entry) != null);
        return entries;
    }

    void noteListed(Set<Object> entries) {
        entries.forEach(entry -> listed.put(entry, true));
    }

    IndexTables tables() {
        return tables;
    }

    Reconciler reconciler() {
        return reconciler;
    }
}
