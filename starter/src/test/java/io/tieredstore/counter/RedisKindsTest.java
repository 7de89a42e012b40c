package io.tieredstore.counter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.annotation.Counter;
import io.tieredstore.annotation.Membership;
import io.tieredstore.counter.Fixtures.Seen;
import io.tieredstore.counter.Fixtures.SeenRepository;
import io.tieredstore.counter.Fixtures.Stats;
import io.tieredstore.counter.Fixtures.StatsRepository;
import io.tieredstore.devservices.LocalServer;
import io.tieredstore.devservices.LocalServers;
import io.tieredstore.model.Storage;
import io.tieredstore.repository.MembershipRepository;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.support.Closer;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.RedisAdmin;
import io.tieredstore.testing.RedisCluster;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TestDatabase;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.data.annotation.Id;

/** The same scripts on the installed Redis, the embedded one and a cluster. */
class RedisKindsTest {

    record Tag(@Id String name, @Counter long uses) {}

    interface Tags extends TieredRepository<Tag, String> {
        Map<String, Long> incrementUses(Map<String, Long> deltas);
    }

    record Device(@Id UUID id, @Counter long messages) {}

    interface Devices extends TieredRepository<Device, UUID> {
        void setMessages(Map<UUID, Long> values);
    }

    record Spread(@Id Long id, @Counter long first, @Counter long last) {}

    interface Spreads extends TieredRepository<Spread, Long> {
        void setLast(Map<Long, Long> values);
    }

    @Membership(expected = 2000, window = "1d")
    record Recent(String name) {}

    interface Recents extends MembershipRepository<Recent> {}

    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    abstract static class Suite {
        final Closer closer = new Closer();
        final TestDatabase database = Servers.database();
        Instance instance;

        abstract void configure(Instance.Builder application);

        @BeforeAll
        void start() {
            Instance.Builder application = Instance.on(
                            database,
                            StatsRepository.class,
                            Tags.class,
                            Devices.class,
                            Spreads.class,
                            SeenRepository.class,
                            Recents.class)
                    .withoutDatabus();
            configure(application);
            instance = closer.add(application.start());
        }

        @AfterAll
        void stop() {
            closer.close();
        }

        @Test
        void arithmetic_aroundEveryPowerOfTwo_isExact() {
            StatsRepository stats = instance.get(StatsRepository.class);
            var random = new SplittableRandom(1);
            for (int i = 0; i < 600; i++) {
                long start = edge(random);
                long delta = edge(random);
                BigInteger sum = BigInteger.valueOf(start).add(BigInteger.valueOf(delta));
                boolean fits = sum.bitLength() < 64;
                stats.setViews(Map.of(-1L, delta));
                stats.setLikes(-1L, start);
                if (fits) {
                    assertThat(stats.incrementLikes(-1L, delta)).isEqualTo(sum.longValueExact());
                } else {
                    assertThatThrownBy(() -> stats.incrementLikes(-1L, delta))
                            .isInstanceOf(DataIntegrityViolationException.class);
                }
                assertThat(stats.findById(-1L)).contains(new Stats(-1L, fits ? sum.longValue() : start, 0, 0, delta));
            }
        }

        private static long edge(SplittableRandom random) {
            long value = (1L << (random.nextInt(3) == 0 ? 63 : random.nextInt(64))) + random.nextInt(-2, 3);
            return random.nextInt(5) == 0 ? random.nextLong() : random.nextBoolean() ? value : -value;
        }

        @Test
        void scan_whileBucketsSplit_givesEachOldKeyOnce() {
            Spreads spreads = instance.get(Spreads.class);
            var random = new SplittableRandom(2);
            var old = new HashMap<>(Map.of(0L, 1L, Long.MIN_VALUE, 2L, Long.MAX_VALUE, 3L));
            // Crowding one partition makes it as large as they are with a million keys.
            CounterFormat format = formatOf("spread", Storage.INTEGER);
            IntFunction<LongStream> crowd = count ->
                    random.longs().filter(key -> format.partitionOf(key) == 7).limit(count);
            crowd.apply(4000).forEach(key -> old.put(key, key >> 20));
            spreads.setLast(old);
            List<Long> deleted =
                    old.keySet().stream().filter(key -> key % 7 == 3).toList();
            spreads.deleteAllById(deleted);
            deleted.forEach(old::remove);

            var scanned = new HashMap<Long, Long>();
            spreads.scan().forEach(spread -> {
                assertThat(scanned.put(spread.id(), spread.last())).isNull();
                if (scanned.size() % 1000 == 0) {
                    spreads.setLast(crowd.apply(600).boxed().collect(Collectors.toMap(key -> key, key -> 0L)));
                }
            });

            assertThat(scanned.entrySet().containsAll(old.entrySet())).isTrue();
            assertThat(deleted).noneMatch(scanned::containsKey);
            assertThat(spreads.findAllById(old.keySet()).stream().collect(Collectors.toMap(Spread::id, Spread::last)))
                    .isEqualTo(old);
        }

        private CounterFormat formatOf(String entity, Storage keyType) {
            String prefix = database.sql()
                    .queryForObject(
                            "SELECT JSON_UNQUOTE(JSON_EXTRACT(value, '$.prefix')) FROM tiered_setting WHERE name = ?",
                            String.class,
                            "counters:" + entity);
            return new CounterFormat(prefix, keyType);
        }

        @Test
        void key_spelledInsideAnotherInItsBucket_hasItsOwnCounter() {
            CounterFormat format = formatOf("tag", Storage.TEXT);
            Function<String, String> id = key -> new String(format.idOf(key), StandardCharsets.ISO_8859_1);
            String inner = numbered("k")
                    .filter(key -> id.apply(key).chars().allMatch(c -> c < 128))
                    .findFirst()
                    .orElseThrow();
            String outer = numbered(id.apply(inner))
                    .filter(key -> format.partitionOf(key) == format.partitionOf(inner)
                            && (format.idOf(key)[2] & 15) == (format.idOf(inner)[2] & 15))
                    .findFirst()
                    .orElseThrow();
            Tags tags = instance.get(Tags.class);
            tags.incrementUses(Map.of(outer, 5L));
            assertThat(tags.findById(inner)).isEmpty();
            tags.incrementUses(Map.of(inner, 1L));

            assertThat(tags.findAllById(List.of(outer, inner))).containsExactly(new Tag(outer, 5), new Tag(inner, 1));
            tags.deleteAllById(List.of(outer, inner));
        }

        private static Stream<String> numbered(String prefix) {
            return IntStream.range(0, 1_000_000).mapToObj(i -> prefix + i);
        }

        @Test
        void textAndUuidKeys_areKeptWhole() {
            var uses = new HashMap<>(Map.of("", 1L, "a", 2L, "A", 3L, "a ", 4L, "{1}\0", 5L, "😀".repeat(255), 6L));
            LongStream.range(0, 6000).forEach(i -> uses.put("x".repeat((int) (i % 250)) + i, i));
            Tags tags = instance.get(Tags.class);
            tags.incrementUses(uses);
            assertThat(tags.scan().collect(Collectors.toMap(Tag::name, Tag::uses)))
                    .isEqualTo(uses);
            assertThat(tags.findAllById(uses.keySet())).hasSameSizeAs(uses.keySet());

            Devices devices = instance.get(Devices.class);
            devices.setMessages(Map.of(new UUID(-1, 2), 3L));
            assertThat(devices.scan()).containsExactly(new Device(new UUID(-1, 2), 3));
        }

        @Test
        void membership_pastItsExpectedSize_findsAllThatWasAdded() {
            List<Seen> added =
                    LongStream.range(0, 8000).mapToObj(i -> new Seen(i % 50, i)).toList();
            SeenRepository seen = instance.get(SeenRepository.class);
            seen.addAll(added);
            assertThat(seen.mightContainEach(added)).hasSize(8000).doesNotContain(false);

            Recents recents = instance.get(Recents.class);
            recents.add(new Recent("a"));
            assertThat(recents.mightContainEach(List.of(new Recent("a"), new Recent("A"), new Recent(null))))
                    .containsExactly(true, false, false);
        }
    }

    @Nested
    class Installed extends Suite {
        private LocalServer redis;

        @Override
        void configure(Instance.Builder application) {
            redis = closer.add(Servers.newRedis());
            application.with("spring.data.redis.port", redis.port());
        }

        @Test
        void fourSmallCounters_takeUnderTwentyBytes() {
            Servers.required("REDISSERVER");
            var random = new SplittableRandom(3);
            instance.get(StatsRepository.class)
                    .setCounters(random.longs(100_000)
                            .mapToObj(id -> new Stats(
                                    id,
                                    random.nextInt(60),
                                    random.nextInt(60),
                                    random.nextInt(60),
                                    random.nextInt(5000)))
                            .toList());

            assertThat(RedisAdmin.bytes(redis, "tc:*:stats:*") / 100_000.0).isBetween(13.0, 20.0);
        }
    }

    @Nested
    class Embedded extends Suite {
        @Override
        void configure(Instance.Builder application) {
            application.with(
                    "spring.data.redis.port",
                    closer.add(LocalServers.redis(null)).port());
        }
    }

    @Nested
    class Cluster extends Suite {
        @Override
        void configure(Instance.Builder application) {
            RedisCluster cluster = closer.add(new RedisCluster(false));
            cluster.properties("tiered.counters.redis").forEach(application::with);
        }
    }
}
