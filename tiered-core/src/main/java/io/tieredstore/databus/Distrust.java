package io.tieredstore.databus;

import io.tieredstore.binlog.Primary;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.Derivation;
import io.tieredstore.index.IndexStatus;
import io.tieredstore.model.IndexModel;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Server;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * What a leader has found reason to distrust, until the catalog has recorded it: epochs move, which kills what is cached,
 * and the indexes involved are checked row by row.
 */
final class Distrust {

    private static final Logger LOG = LoggerFactory.getLogger(Distrust.class);

    private record Promotion(String name, long noticedAt) {}

    private final Primary primary;
    private final Catalog catalog;
    private final String setting;
    private final Set<String> families = new HashSet<>();
    private boolean wholeServer;
    private String recordedPromotion = "";
    private @Nullable Promotion promotion;

    Distrust(Primary primary, Catalog catalog) {
        this.primary = primary;
        this.catalog = catalog;
        this.setting = "promotion:" + primary.first().name();
    }

    void add(String family) {
        families.add(family);
    }

    void addWholeServer() {
        wholeServer = true;
    }

    Set<String> families() {
        return families;
    }

    /** Whether nothing on the server can be vouched for yet. */
    boolean coversWholeServer() {
        return wholeServer || promotion != null;
    }

    /** Records what is due, and returns whether an epoch moved. While the catalog is out of reach it stays due. */
    boolean record() {
        notePromotion();
        try {
            boolean promoted = recordPromotion();
            return recordFamilies() || promoted;
        } catch (DataAccessException e) {
            LOG.debug("The catalog cannot record what is distrusted", e);
            return false;
        }
    }

    private void notePromotion() {
        Server server = primary.first().primary();
        String name = server.term() == 0 ? "" : server.term() + " " + server.id();
        if (!name.equals(promotion == null ? recordedPromotion : promotion.name())) {
            promotion = new Promotion(name, System.nanoTime());
        }
    }

    /**
     * Caches may hold rows that only the old primary had, even if the binlog shows no loss. And for a moment instances go on
     * reading the old one, so the epochs move after that.
     */
    private boolean recordPromotion() {
        if (promotion == null) {
            return false;
        }
        boolean news = !catalog.settings().get(setting).orElse("").equals(promotion.name());
        if (news && System.nanoTime() - promotion.noticedAt() < Database.TRUST.toNanos()) {
            return false;
        }
        if (news) {
            // A catalog that lagged has forgotten epochs and passes of any family.
            distrust(
                    primary.databases().contains(catalog.identity().home())
                            ? catalog.refresh().families().keySet()
                            : onThisServer());
            catalog.settings().put(setting, promotion.name());
        }
        // Proofs must name the revision with the new epochs, also if another leader moved them.
        catalog.refresh();
        recordedPromotion = promotion.name();
        promotion = null;
        return news;
    }

    private boolean recordFamilies() {
        if (wholeServer) {
            families.addAll(onThisServer());
        }
        boolean any = !families.isEmpty();
        if (any) {
            distrust(families);
        }
        families.clear();
        wholeServer = false;
        return any;
    }

    private Set<String> onThisServer() {
        List<String> names = primary.databases().stream().map(Database::name).toList();
        return catalog.refresh().families().values().stream()
                .filter(family -> !Collections.disjoint(family.databases(), names))
                .map(family -> family.family().name())
                .collect(Collectors.toSet());
    }

    private void distrust(Set<String> names) {
        catalog.refresh().families().forEach((name, stored) -> {
            Derivation derivation = stored.derivation();
            if (derivation != null
                    && !Collections.disjoint(
                            names, List.of(name, IndexModel.directoryName(name), derivation.content()))) {
                new IndexStatus(catalog, stored.family()).requestPass();
            }
        });
        catalog.moveEpochs(names);
    }
}
