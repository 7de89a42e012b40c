package io.tieredstore.test;

import io.tieredstore.autoconfigure.TieredProperties;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.CatalogView;
import io.tieredstore.catalog.EntityMode;
import io.tieredstore.engine.Engine;
import io.tieredstore.sql.WriteCheck;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** The store of a {@link TieredTest}. Inject it to wait for the Databus. */
public final class TestStore {
    private final Engine engine;
    private final Catalog catalog;
    private final DisposableServers servers;
    private final WriteCheck strictness;
    private final @Nullable DatabusProgress databus;

    TestStore(Engine engine, DisposableServers servers, ProductionLayout production, TieredProperties properties) {
        servers.checkUsedBy(engine);
        this.engine = engine;
        this.catalog = engine.infrastructure().catalog();
        this.servers = servers;
        this.strictness = new StrictTransactions(production, catalog);
        this.databus = properties.databus().enabled() ? new DatabusProgress(engine) : null;
    }

    /**
     * Returns once every change committed so far, plain SQL included, has reached the caches, the indexes and the listeners, and
     * so has whatever the listeners wrote in turn.
     *
     * @throws IllegalStateException after 30 seconds, or if the Databus is switched off
     */
    public void awaitDatabus() {
        if (databus == null) {
            throw new IllegalStateException("There is no Databus to wait for. Remove tiered.databus.enabled=false.");
        }
        databus.await();
    }

    /** Empties tables, caches, counters, filters and streams, as happens before each test. Listeners do not hear of it. */
    public void reset() {
        if (TransactionSynchronizationManager.isActualTransactionActive()) {
            throw new IllegalStateException(
                    "A reset would wait for the locks of this thread's transaction. Call it outside one.");
        }
        // Before, so that nothing is written late; after, so that the test finds its caches in use.
        settle();
        CatalogView view = catalog.refresh();
        servers.erase(view.families().keySet().stream().flatMap(family -> catalog.tables(family).all().stream()));
        view.modes().keySet().forEach(entity -> catalog.setMode(entity, EntityMode.NORMAL));
        catalog.moveEpochs(view.families().keySet());
        engine.clearLocal();
        settle();
    }

    private void settle() {
        if (databus != null) {
            databus.await();
        }
    }

    void settleListeners() {
        if (databus != null
                && databus.hasListeners()
                && !TransactionSynchronizationManager.isActualTransactionActive()) {
            databus.await();
        }
    }

    void setStrict(boolean strict) {
        engine.transactions().checkWritesWith(strict ? strictness : (transaction, entity, keys) -> {});
    }
}
