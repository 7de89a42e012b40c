package io.tieredstore.databus;

import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TestDatabase;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.Version;

class DatabusTest {

    @Sharded(shards = 4, period = ShardPeriod.MONTH)
    record Post(
            @Id Long id,
            long authorId,
            String text,
            @Version Long version) {}

    interface Posts extends TieredRepository<Post, Long> {}

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void plainSqlUpdate_showsOnBothInstances(boolean mariaDb) {
        TestDatabase database = mariaDb ? Servers.databaseOnMariaDb() : Servers.database();
        Instance.Builder application = Instance.on(database, Posts.class);
        try (Instance a = application.startProven();
                Instance b = application.startProven()) {
            long id = a.get(Posts.class).save(new Post(null, 7, "first", null)).id();
            for (Instance instance : List.of(a, b)) {
                Instance.eventually()
                        .until(() -> instance.tiersDuring(
                                        "post", () -> instance.get(Posts.class).findById(id))
                                .equals(List.of("local")));
            }

            database.sql().update("UPDATE " + database.tableHolding("post", id) + " SET text = 'second'");

            for (Instance instance : List.of(a, b)) {
                Instance.eventually()
                        .atMost(Duration.ofSeconds(2))
                        .until(() -> instance.get(Posts.class)
                                .findById(id)
                                .orElseThrow()
                                .text()
                                .equals("second"));
                assertThat(instance.isProven()).isTrue();
            }
            assertThat(List.of(a.isLeader(), b.isLeader())).containsExactly(true, false);
        }
    }
}
