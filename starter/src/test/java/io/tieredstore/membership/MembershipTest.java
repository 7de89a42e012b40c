package io.tieredstore.membership;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.annotation.Membership;
import io.tieredstore.repository.MembershipRepository;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.RedisAdmin;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.TestDatabase;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.dao.DataAccessResourceFailureException;

class MembershipTest {

    private static final int EXPECTED = 20_000;

    @Membership(expected = EXPECTED)
    record Seen(long userId, long postId) {}

    interface Seens extends MembershipRepository<Seen> {}

    @Membership(expected = 3000, falsePositiveRate = 0.05, window = "1500ms")
    record Recent(long id) {}

    interface Recents extends MembershipRepository<Recent> {}

    @Membership(expected = 100)
    record Pair(String left, String right) {}

    interface Pairs extends MembershipRepository<Pair> {}

    private static final TestDatabase DATABASE = Servers.database();

    private static TcpProxy proxy;
    private static Instance instance;

    @BeforeAll
    static void start() {
        proxy = TcpProxy.to(Servers.redis().port());
        instance = application(Seens.class, Recents.class, Pairs.class)
                .with("tiered.counters.redis.url", "redis://127.0.0.1:" + proxy.port())
                .start();
    }

    @AfterAll
    static void stop() {
        instance.close();
        proxy.close();
    }

    private static Instance.Builder application(Class<?>... repositories) {
        return Instance.on(DATABASE, repositories).withoutDatabus();
    }

    private static List<Seen> seen(long from, long to) {
        return LongStream.range(from, to)
                .mapToObj(i -> new Seen(i % 1000, i / 1000))
                .toList();
    }

    private static double share(List<Boolean> answers) {
        return (double) Collections.frequency(answers, true) / answers.size();
    }

    @Test
    void falsePositives_atOnceAndTenTimesExpected_stayWithinTheRate() {
        Seens seens = instance.get(Seens.class);
        List<Seen> strangers = seen(-100_000, 0);

        seens.addAll(seen(0, EXPECTED));
        assertThat(share(seens.mightContainEach(strangers))).isBetween(0.001, 0.01);

        seens.addAll(seen(EXPECTED, 10 * EXPECTED));
        assertThat(share(seens.mightContainEach(strangers))).isLessThanOrEqualTo(0.01);
        assertThat(share(seens.mightContainEach(seen(0, 10 * EXPECTED)))).isEqualTo(1);
    }

    @Membership(expected = 2000, falsePositiveRate = 0.2, window = "1d")
    record Mixed(long id) {}

    interface Mixeds extends MembershipRepository<Mixed> {}

    @Test
    void largeBatch_overSeveralStages_answersInOrderAsSingleCallsDo() {
        try (Instance own = application(Mixeds.class).start()) {
            Mixeds filter = own.get(Mixeds.class);
            List<Mixed> all = LongStream.range(0, 6000).mapToObj(Mixed::new).toList();
            filter.addAll(all.stream().filter(value -> value.id() % 2 == 0).toList());

            List<Boolean> answers = filter.mightContainEach(all);

            assertThat(answers)
                    .contains(false)
                    .isEqualTo(all.stream().map(filter::mightContain).toList());
            assertThat(all).allMatch(value -> value.id() % 2 == 1 || answers.get((int) value.id()));
        }
    }

    @Test
    void batches_takeOneRoundTripEach_andFieldsAreToldApart() {
        Pairs pairs = instance.get(Pairs.class);
        assertThat(pairs.mightContain(new Pair("ab", "c"))).isFalse();
        TcpProxy.Count trips = proxy.count("EVAL");

        pairs.addAll(List.of(new Pair("ab", "c"), new Pair("", null)));
        assertThat(pairs.mightContainEach(
                        List.of(new Pair("ab", "c"), new Pair("a", "bc"), new Pair("", null), new Pair(null, ""))))
                .containsExactly(true, false, true, false);
        assertThat(pairs.mightContainEach(List.of())).isEmpty();

        assertThat(trips.get()).isEqualTo(2);
        assertThatThrownBy(() -> pairs.addAll(Collections.singletonList(null)))
                .hasMessage("None of the values may be null");
    }

    @Test
    void window_forgetsOnlyAfterItHasPassed_unlessAddedAgain() {
        Recents recents = instance.get(Recents.class);
        var renewed = new Recent(1);
        var left = new Recent(2);
        long before = System.nanoTime();
        recents.addAll(List.of(renewed, left));

        Instance.eventually().atMost(Duration.ofSeconds(4)).until(() -> {
            if (System.nanoTime() - before < Duration.ofSeconds(1).toNanos()) {
                recents.add(renewed);
            }
            return !recents.mightContain(left);
        });

        assertThat(Duration.ofNanos(System.nanoTime() - before)).isGreaterThanOrEqualTo(Duration.ofMillis(1500));
        assertThat(recents.mightContain(renewed)).isTrue();
        // This reuses the key of the generation that has just ended.
        recents.add(new Recent(3));
        assertThat(recents.mightContainEach(List.of(left, new Recent(3)))).containsExactly(false, true);
    }

    @Membership(name = "golden", expected = 1)
    record Golden(long userId, long postId) {}

    interface Goldens extends MembershipRepository<Golden> {}

    @Test
    void add_writesThePinnedFormat_andAFullFilterSaysSo() {
        DATABASE.sql().update("INSERT INTO tiered_setting VALUES ('membership:golden', ?)", """
                {"format":1,"prefix":"tm:golden","fields":["post_id INTEGER","user_id INTEGER"],"falsePositiveRate":0.01,
                 "windowMillis":0,"generations":1,"shards":5,"stages":[{"blocks":3,"capacity":2,"bits":8}]}""");
        try (Instance pinned = application(Goldens.class).start()) {
            Goldens goldens = pinned.get(Goldens.class);
            goldens.add(new Golden(7, -1));

            String stored = RedisAdmin.on(Servers.redis(), redis -> redis.get("tm:golden:{0}:0"));
            assertThat(HexFormat.of().formatHex(stored.getBytes(StandardCharsets.ISO_8859_1)))
                    .isEqualTo("0000000000000000" + "01" + "00000001" + "000000" + "00".repeat(128)
                            + "0000000000100000080000000000008000000000000800000000200002020000"
                            + "0000000000000001000000000000000000000000000000000000000000000000");
            assertThatThrownBy(() -> goldens.addAll(LongStream.range(0, 20)
                            .mapToObj(i -> new Golden(i, i))
                            .toList()))
                    .isInstanceOf(DataAccessResourceFailureException.class)
                    .hasMessageContaining("has grown as far as it can");
        }
    }

    @Membership(name = "pair", expected = 5000, falsePositiveRate = 0.1)
    record Swapped(String right, String left) {}

    interface Swappeds extends MembershipRepository<Swapped> {}

    @Test
    void fieldsReorderedAndSizeChanged_findTheSameValues() {
        instance.get(Pairs.class).add(new Pair("l", "r"));
        try (Instance next = application(Swappeds.class).start()) {
            assertThat(next.get(Swappeds.class).mightContain(new Swapped("r", "l")))
                    .isTrue();
        }
    }

    @Membership(expected = 10, falsePositiveRate = 1.5)
    record Impossible(long id) {}

    interface Impossibles extends MembershipRepository<Impossible> {}

    @Membership(name = "pair", expected = 100)
    record Single(String left) {}

    interface Singles extends MembershipRepository<Single> {}

    @Membership(name = "pair", expected = 100, falsePositiveRate = 0.001)
    record Stricter(String left, String right) {}

    interface Stricters extends MembershipRepository<Stricter> {}

    @Membership(name = "pair", expected = 100, window = "1d")
    record Windowed(String left, String right) {}

    interface Windoweds extends MembershipRepository<Windowed> {}

    interface Queries extends MembershipRepository<Pair> {
        List<Pair> findByLeft(String left);
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                Arguments.of(Impossibles.class, "falsePositiveRate = 1.5", "0.000000001 to 0.5"),
                Arguments.of(Singles.class, "Single has the fields [left TEXT]", "@Membership(name"),
                Arguments.of(
                        Stricters.class, "falsePositiveRate 0.001, but the stored filter 'pair' has 0.01", "Restore"),
                Arguments.of(Windoweds.class, "the window PT24H", "Restore"),
                Arguments.of(Queries.class, "Queries.findByLeft cannot be derived", "default method"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void start_withAMistake_namesCauseAndRemedy(Class<?> repository, String problem, String remedy) {
        var refusal = application(repository).refusal();
        assertThat(refusal.problem()).contains(problem);
        assertThat(refusal.remedy()).contains(remedy);
    }
}
