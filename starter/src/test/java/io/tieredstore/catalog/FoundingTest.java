package io.tieredstore.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.annotation.CacheTier;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.id.IdLayout;
import io.tieredstore.model.CachePolicy;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.sql.DatabaseSettings;
import io.tieredstore.sql.Databases;
import io.tieredstore.support.Closer;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.TestDatabase;
import io.tieredstore.testing.Threads;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.data.annotation.Id;

class FoundingTest {

    @Sharded(shards = 4)
    record Note(@Id Long id) {}

    @Test
    void instancesStartingTogether_foundOneStoreMakeItsTablesOnceAndElectOne() {
        TestDatabase database = Servers.database();
        try (var closer = new Closer()) {
            TcpProxy proxy = closer.add(TcpProxy.to(database.port()));
            TcpProxy.Count created = proxy.count("CREATE TABLE IF NOT EXISTS `note_");
            var settings = new DatabaseSettings(
                    "default",
                    database.via(proxy.port()).url(),
                    database.server().username(),
                    database.server().password(),
                    2);

            List<Catalog> catalogs = Threads.together(6, i -> {
                var catalog = new Catalog(closer.add(new Databases(List.of(settings))), IdLayout.DEFAULT, DdlMode.AUTO);
                catalog.register(
                        new ShardedEntity<>(Note.class).family(),
                        List.of(),
                        new CachePolicy(CacheTier.REDIS, true, Duration.ofHours(1)));
                return catalog;
            });
            List<Boolean> elected = Threads.together(
                    6,
                    i -> new Leases(catalogs.get(i))
                            .acquire("leader", Duration.ofMinutes(1))
                            .isPresent());

            assertThat(catalogs)
                    .map(catalog -> catalog.identity().id())
                    .containsOnly(catalogs.get(0).identity().id());
            assertThat(created.get()).isEqualTo(4);
            assertThat(elected).containsOnlyOnce(true);
        }
    }
}
