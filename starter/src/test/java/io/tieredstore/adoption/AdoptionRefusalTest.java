package io.tieredstore.adoption;

import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.annotation.Adopted;
import io.tieredstore.annotation.CacheTier;
import io.tieredstore.annotation.Cached;
import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.annotation.Unique;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.support.TieredConfigurationException;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TestDatabase;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.Version;

class AdoptionRefusalTest {

    @Adopted(table = "items")
    @IndexContent(owner = "shop")
    record Item(@Id Long id, int shop, @Unique String code) {}

    interface Items extends TieredRepository<Item, Long> {}

    @Adopted(table = "items")
    record Counted(@Id Long id, @Version int shop) {}

    interface Counteds extends TieredRepository<Counted, Long> {}

    @Adopted(table = "items", name = "item")
    @Cached(tier = CacheTier.NONE, local = false)
    record Uncached(@Id Long id, long shop) {}

    interface Uncacheds extends TieredRepository<Uncached, Long> {}

    @Adopted(table = "items")
    record Twin(@Id Long id) {}

    interface Twins extends TieredRepository<Twin, Long> {}

    @Sharded(name = "item")
    record Hasty(@Id Long id, String more) {}

    interface Hasties extends TieredRepository<Hasty, Long> {}

    private static final String FITTING =
            "CREATE TABLE items (id INT PRIMARY KEY, shop INT, code CHAR(9) UNIQUE, KEY (shop)";
    private static final String CASCADING = FITTING + ", FOREIGN KEY (shop) REFERENCES items (id) ON DELETE SET NULL)";
    private static final TestDatabase SHARED = Servers.database();

    static Stream<Arguments> misfits() {
        return Stream.of(
                Arguments.of("DO 0", "is in none of the databases", "create the table"),
                Arguments.of("CREATE VIEW items AS SELECT 1 id", "is a view", "InnoDB"),
                Arguments.of(FITTING + ") ENGINE=MyISAM", "MyISAM", "ENGINE=InnoDB"),
                Arguments.of("CREATE TABLE items (id INT PRIMARY KEY, ShopNo INT)", "no column shop", "[id, ShopNo]"),
                Arguments.of(
                        FITTING.replace("shop INT", "shop INT UNSIGNED") + ")", "does not fit items.shop", "a Long"),
                Arguments.of(FITTING.replace(" PRIMARY KEY", "") + ")", "no primary key", "one column"),
                Arguments.of(
                        FITTING.replace(" PRIMARY KEY", "") + ", PRIMARY KEY (id, shop))",
                        "several columns",
                        "one column"),
                Arguments.of(FITTING.replace(" UNIQUE", "") + ")", "no unique key", "ADD UNIQUE KEY (code)"),
                Arguments.of(
                        FITTING.replace("(shop)", "(code, shop)") + ")",
                        "would read the whole table",
                        "ADD KEY (shop)"),
                Arguments.of(CASCADING, "without a trace in the binlog", "CacheTier.NONE"));
    }

    @ParameterizedTest
    @MethodSource("misfits")
    void startUp_onATableThatDoesNotFit_namesCauseAndRemedy(String ddl, String problem, String remedy) {
        SHARED.sql().execute("DROP TABLE IF EXISTS items");
        SHARED.sql().execute(ddl);
        try {
            assertRefused(SHARED, Items.class, problem, remedy);
        } finally {
            if (ddl.contains("VIEW")) {
                SHARED.sql().execute("DROP VIEW items");
            }
        }
    }

    @Test
    void startUp_cascadesWithoutCaches_isAllowedAndTheTableStaysThatEntitys() {
        TestDatabase database = Servers.database();
        database.sql().execute(CASCADING);
        database.sql().update("INSERT INTO items VALUES (1, NULL, 'a'), (2, 1, 'b')");
        try (Instance app =
                Instance.on(database, Uncacheds.class).withoutDatabus().start()) {
            Uncacheds items = app.get(Uncacheds.class);
            assertThat(items.findById(2L)).contains(new Uncached(2L, 1));
            items.deleteById(1L);
            assertThat(items.findById(2L)).contains(new Uncached(2L, 0));
        }

        assertRefused(database, Twins.class, "belongs to 'item' already", "one entity for a table");
        assertRefused(database, Hasties.class, "still in the adopted table items", "Shard job");
    }

    @Test
    void startUp_withAPrimitiveVersion_isRefused() {
        TestDatabase database = Servers.database();
        database.sql().execute(FITTING + ")");

        assertRefused(database, Counteds.class, "version 0", "a Long or an Integer");
    }

    private static void assertRefused(TestDatabase database, Class<?> repository, String problem, String remedy) {
        TieredConfigurationException refusal =
                Instance.on(database, repository).withoutDatabus().refusal();
        assertThat(refusal.problem()).contains(problem);
        assertThat(refusal.remedy()).contains(remedy);
    }
}
