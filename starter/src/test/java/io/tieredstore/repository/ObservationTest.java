package io.tieredstore.repository;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.common.KeyValue;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.tieredstore.annotation.Cached;
import io.tieredstore.annotation.Counter;
import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.annotation.Unique;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TestDatabase;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.data.annotation.Id;
import org.springframework.data.domain.Limit;

class ObservationTest {
    @Sharded(shards = 2)
    @IndexContent(owner = "author")
    record Remark(@Id Long id, long author, @Unique String text) {}

    @Sharded(shards = 1)
    @Cached(local = false)
    record Badge(@Id Long id) {}

    record Score(@Id Long id, @Counter long points) {}

    interface Remarks extends TieredRepository<Remark, Long> {
        List<Remark> findByAuthorOrderByIdDesc(long author, Limit limit);
    }

    interface Badges extends TieredRepository<Badge, Long> {}

    interface Scores extends TieredRepository<Score, Long> {}

    static class Recording {
        final List<Observation.Context> seen = new CopyOnWriteArrayList<>();

        @Bean
        ObservationRegistry observationRegistry() {
            var registry = ObservationRegistry.create();
            registry.observationConfig().observationHandler(new ObservationHandler<>() {
                @Override
                public boolean supportsContext(Observation.Context context) {
                    return context.getName().equals("tiered.repository");
                }

                @Override
                public void onStop(Observation.Context context) {
                    seen.add(context);
                }
            });
            return registry;
        }
    }

    private static final TestDatabase DATABASE = Servers.database();
    private static Instance instance;

    private final Remarks remarks = instance.get(Remarks.class);

    @BeforeAll
    static void start() {
        instance = Instance.on(DATABASE, Remarks.class, Badges.class, Scores.class)
                .withBeans(Recording.class)
                .with("tiered.observations.enabled", true)
                .startProven();
    }

    @AfterAll
    static void stop() {
        instance.close();
    }

    private static Observation.Context observed(Runnable call) {
        List<Observation.Context> seen = instance.get(Recording.class).seen;
        seen.clear();
        call.run();
        assertThat(seen).hasSize(1);
        return seen.get(0);
    }

    private static String tierOf(Runnable call) {
        return observed(call).getLowCardinalityKeyValue("tier").getValue();
    }

    @Test
    void read_namesTheSlowestTierThatAnswered() {
        assertThat(observed(() -> remarks.findById(7L)).getAllKeyValues())
                .containsExactlyInAnyOrder(
                        KeyValue.of("entity", "remark"),
                        KeyValue.of("method", "findById"),
                        KeyValue.of("tier", "mysql"),
                        KeyValue.of("exception", "none"));
        assertThat(tierOf(() -> remarks.findById(7L))).isEqualTo("local");
        assertThat(tierOf(() -> remarks.findAllById(List.of(7L, 8L)))).isEqualTo("mysql");

        Badges badges = instance.get(Badges.class);
        assertThat(tierOf(() -> badges.findById(7L))).isEqualTo("mysql");
        Instance.eventually().until(() -> tierOf(() -> badges.findById(7L)).equals("shared"));
        assertThat(tierOf(() -> instance.get(Scores.class).findById(7L))).isEqualTo("shared");
    }

    @Test
    void query_isOneObservationOfItsIndexAndItsRows() {
        assertThat(tierOf(() -> remarks.save(new Remark(null, 1, "first")))).isEqualTo("none");
        Runnable query = () ->
                assertThat(remarks.findByAuthorOrderByIdDesc(1, Limit.of(5))).hasSize(1);

        assertThat(tierOf(query)).isEqualTo("mysql");
        Instance.eventually().until(() -> tierOf(query).equals("local"));
        assertThat(observed(query).getContextualName()).isEqualTo("Remarks.findByAuthorOrderByIdDesc");
    }

    @Test
    void failure_isReportedWithoutItsValues() {
        long id = remarks.save(new Remark(null, 2, "second")).id();

        var context = observed(() -> assertThatThrownBy(() -> remarks.insert(new Remark(id, 2, "secret")))
                .isInstanceOf(DuplicateKeyException.class));

        assertThat(context.getLowCardinalityKeyValue("exception").getValue()).isEqualTo("DuplicateKeyException");
        assertThat(context.getError())
                .hasMessage(DuplicateKeyException.class.getName())
                .hasNoCause();
    }

    @Test
    void withoutATracerOrTheProperty_nothingIsObserved() {
        try (Instance plain = Instance.on(DATABASE, Badges.class)
                .withBeans(Recording.class)
                .withoutDatabus()
                .start()) {
            plain.get(Badges.class).findById(1L);

            assertThat(plain.get(Recording.class).seen).isEmpty();
        }
    }
}
