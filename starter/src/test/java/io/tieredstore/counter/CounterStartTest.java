package io.tieredstore.counter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.MeterRegistry;
import io.tieredstore.annotation.Column;
import io.tieredstore.annotation.Counter;
import io.tieredstore.annotation.Counters;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.counter.Fixtures.SeenRepository;
import io.tieredstore.counter.Fixtures.StatsRepository;
import io.tieredstore.devservices.LocalServer;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.RedisAdmin;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.TestDatabase;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.data.annotation.Id;

class CounterStartTest {

    private static final TestDatabase DATABASE = Servers.database();

    @Sharded
    record Note(@Id Long id, long length, @Counter long likes) {}

    interface IncrementsAColumn extends TieredRepository<Note, Long> {
        long incrementLength(Long id, long delta);
    }

    interface ReturnsAnInt extends TieredRepository<Note, Long> {
        int incrementLikes(Long id, long delta);
    }

    record Narrow(@Id Long id, @Counter int likes) {}

    interface Narrows extends TieredRepository<Narrow, Long> {}

    record Mixed(@Id Long id, String text, @Counter long likes) {}

    interface Mixeds extends TieredRepository<Mixed, Long> {}

    record Aged(@Id Long id, @Counter(maxAge = "5") long likes) {}

    interface Ageds extends TieredRepository<Aged, Long> {}

    interface QueriesCounters extends TieredRepository<Fixtures.Stats, Long> {
        List<Fixtures.Stats> findByLikes(long likes);
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                Arguments.of(
                        IncrementsAColumn.class,
                        "IncrementsAColumn.incrementLength names the field 'length', which is no @Counter",
                        "[likes]"),
                Arguments.of(
                        ReturnsAnInt.class, "ReturnsAnInt.incrementLikes", "long incrementLikes(Long id, long delta)"),
                Arguments.of(Narrows.class, "Narrow.likes cannot be a @Counter", "long field"),
                Arguments.of(Mixeds.class, "Mixed.text is no counter", "@Sharded"),
                Arguments.of(Ageds.class, "The maxAge of Aged.likes is '5'", "with its unit"),
                Arguments.of(QueriesCounters.class, "QueriesCounters.findByLikes", "scan()"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void start_withAMistake_namesCauseAndRemedy(Class<?> repository, String problem, String remedy) {
        var refusal = Instance.on(DATABASE, repository).withoutDatabus().refusal();
        assertThat(refusal.problem()).contains(problem);
        assertThat(refusal.remedy()).contains(remedy);
    }

    @Counters(name = "score")
    record First(@Id Long id, @Counter long wins, @Counter long losses) {}

    interface Firsts extends TieredRepository<First, Long> {
        long incrementWins(Long id, long delta);

        long incrementLosses(Long id, long delta);
    }

    @Counters(name = "score")
    record Second(
            @Counter long draws,
            @Counter @Column(name = "losses") long defeats,
            @Id Long id,
            @Counter long wins) {}

    interface Seconds extends TieredRepository<Second, Long> {
        long incrementDraws(Long id, long delta);
    }

    @Counters(name = "score")
    record Rekeyed(@Id String id, @Counter long wins) {}

    interface Rekeyeds extends TieredRepository<Rekeyed, String> {}

    @Test
    void fields_addedReorderedAndRenamed_keepTheirValuesInThePinnedFormat() {
        try (Instance creator = Instance.on(DATABASE).withoutDatabus().start()) {
            DATABASE.sql().update("INSERT INTO tiered_setting VALUES ('counters:score', ?)", """
                    {"format":1,"prefix":"tc:golden","keyType":"INTEGER","slots":["wins","losses"]}""");
        }
        try (Instance first =
                        Instance.on(DATABASE, Firsts.class).withoutDatabus().start();
                Instance second =
                        Instance.on(DATABASE, Seconds.class).withoutDatabus().start()) {
            first.get(Firsts.class).incrementLosses(42L, -2);
            second.get(Seconds.class).incrementDraws(42L, 300);
            first.get(Firsts.class).incrementWins(42L, 1);

            assertThat(first.get(Firsts.class).findById(42L)).contains(new First(42L, 1, -2));
            assertThat(second.get(Seconds.class).findById(42L)).contains(new Second(300, -2, 42L, 1));
        }
        Map<String, String> stored =
                new HashMap<>(RedisAdmin.on(Servers.redis(), redis -> redis.hgetall("tc:golden:{14}")));
        stored.replaceAll((field, value) -> HexFormat.of().formatHex(value.getBytes(StandardCharsets.ISO_8859_1)));
        assertThat(stored)
                .isEqualTo(Map.of("size", "0000000100000001", "0", "0b" + "b875c0d0afb567" + "02" + "03" + "d804"));
        assertThat(Instance.on(DATABASE, Rekeyeds.class).withoutDatabus().refusal())
                .hasMessageContaining("keys of another type");

        DATABASE.sql().update("UPDATE tiered_setting SET value = '{\"format\":2}' WHERE name = 'counters:score'");
        assertThat(Instance.on(DATABASE, Firsts.class).withoutDatabus().refusal())
                .hasMessageContaining("has format 2");
    }

    @Sharded
    record Plain(@Id Long id) {}

    interface Plains extends TieredRepository<Plain, Long> {}

    @Test
    void redisThatCanLoseData_isRefusedOnlyIfItWouldHoldSome() {
        try (LocalServer cache = Servers.newRedis("--maxmemory-policy", "allkeys-lru", "--appendonly", "no")) {
            Function<Class<?>, Instance.Builder> on = repository ->
                    Instance.on(DATABASE, repository).withoutDatabus().with("spring.data.redis.port", cache.port());
            assertThat(on.apply(StatsRepository.class).refusal())
                    .hasMessageContainingAll("spring.data.redis", "maxmemory-policy is allkeys-lru", "noeviction");
            RedisAdmin.on(cache, redis -> redis.configSet("maxmemory-policy", "volatile-lru"));
            assertThat(on.apply(SeenRepository.class).refusal())
                    .hasMessageContainingAll("appendonly is no", "appendonly yes");

            try (Instance plain = on.apply(Plains.class).start()) {
                assertThat(plain.get(MeterRegistry.class)
                                .find("tiered.redis.scripts")
                                .meters())
                        .isEmpty();
            }
        }
    }

    @Test
    void ownRedis_downAtStart_isCheckedBeforeItsFirstUse() {
        try (LocalServer own = Servers.newRedis("--appendonly", "no", "--requirepass", "s3cret");
                LocalServer fit = Servers.newRedis("--requirepass", "s3cret");
                TcpProxy proxy = TcpProxy.to(own.port())) {
            proxy.refuse();
            try (Instance instance = Instance.on(DATABASE, StatsRepository.class)
                    .withoutDatabus()
                    .with("tiered.counters.redis.url", "redis://:s3cret@127.0.0.1:" + proxy.port() + "/2")
                    .start()) {
                StatsRepository stats = instance.get(StatsRepository.class);
                proxy.restore();
                Instance.eventually()
                        .untilAsserted(() -> assertThatThrownBy(() -> stats.incrementLikes(1L))
                                .isInstanceOf(DataAccessResourceFailureException.class)
                                .hasMessageContainingAll("tiered.counters.redis", "appendonly is no"));

                proxy.switchTo(fit.port());
                assertThat(Instance.eventually()
                                .ignoreExceptions()
                                .until(() -> stats.incrementLikes(1L), likes -> true))
                        .isEqualTo(1);
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            replicas=-1                                                  | replicas is -1   | 0 or more
            redis.password=s3cret                                        | names no Redis   | exactly one of
            redis.url=redis://127.0.0.1:1 redis.cluster.nodes=127.0.0.1:1 | more than one    | exactly one of
            redis.sentinel.master=main                                   | is incomplete    | its master and its nodes
            redis.cluster.nodes=:s3cret@127.0.0.1:1                      | is no address    | host:port
            redis.url=redis://127.0.0.1:1 redis.ssl.bundle=none          | no such bundle   | spring.ssl.bundle
            """)
    void ownRedis_withWrongProperties_namesCauseAndRemedy(String properties, String problem, String remedy) {
        Instance.Builder application = Instance.on(DATABASE, StatsRepository.class);
        Stream.of(properties.split(" ", -1))
                .map(property -> property.split("=", 2))
                .forEach(property -> application.with("tiered.counters." + property[0], property[1]));

        var refusal = application.refusal();

        assertThat(refusal.problem()).contains("tiered.counters", problem).doesNotContain("s3cret");
        assertThat(refusal.remedy()).contains(remedy);
    }

    @Test
    void ownRedis_withABadUrl_isRefusedWithoutShowingIt() {
        assertThat(Instance.on(DATABASE, StatsRepository.class)
                        .with("tiered.counters.redis.url", "http://:s3cret@127.0.0.1")
                        .refusal())
                .hasMessageContaining("tiered.counters.redis.url")
                .hasMessageNotContaining("s3cret")
                .hasNoCause();
    }
}
