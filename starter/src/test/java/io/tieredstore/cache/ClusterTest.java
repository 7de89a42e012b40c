package io.tieredstore.cache;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tieredstore.counter.PartialCounterUpdateException;
import io.tieredstore.devservices.LocalServer;
import io.tieredstore.fleet.Key;
import io.tieredstore.fleet.Tiering;
import io.tieredstore.support.Waits;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.RedisCluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.dao.TransientDataAccessResourceException;

class ClusterTest extends FailoverContract<RedisCluster> {

    @Override
    RedisCluster newRedis() {
        return new RedisCluster(true);
    }

    private LocalServer anotherPrimary(LocalServer than) {
        return redis.servers().stream()
                .filter(server -> !server.equals(than) && redis.isPrimary(server))
                .findFirst()
                .orElseThrow();
    }

    private Key cachedKeyWhere(Predicate<LocalServer> primary) {
        Key key = Stream.generate(() -> fleet.absentKey(Tiering.REDIS_ONLY))
                .filter(candidate -> primary.test(redis.primaryOf(nameOf(candidate))))
                .findFirst()
                .orElseThrow();
        key.writeBySql("old");
        fleet.settle();
        fleet.assertCached(key, Tiering.REDIS_ONLY, "old");
        return key;
    }

    @Test
    void slotsMigratingUnderLoad_countOnce_alsoBeforeTheMoveEnds() {
        Traffic.assertExactDuring(fleet, members, traffic -> {
            LocalServer from = redis.primaryOf("any");
            List<String> busy = redis.on(
                    from,
                    commands -> commands.keys("*:receipts").stream()
                            .map(key -> Map.entry(key, commands.objectIdletime(key)))
                            .sorted(Map.Entry.comparingByValue())
                            .map(Map.Entry::getKey)
                            .limit(4)
                            .toList());
            assertThat(busy).hasSize(4);
            for (String key : busy) {
                // With some keys moved Redis answers TRYAGAIN, and with all of them ASK.
                redis.moveSlotOf(key, anotherPrimary(from), left -> {
                    if (left == 0) {
                        traffic.awaitProgress();
                    } else {
                        Waits.pause(Duration.ofMillis(50));
                    }
                });
                traffic.awaitProgress();
            }
        });
    }

    @Test
    void slotMovedAndMovedBack_servesNothingOld_andOtherSlotsKeepTheirEntries() {
        Key moved = fleet.cachedKey(Tiering.REDIS_ONLY);
        String name = nameOf(moved);
        LocalServer home = redis.primaryOf(name);
        Key neighbour = cachedKeyWhere(home::equals);
        IntSupplier loads = fleet.countSql(neighbour.query());

        redis.moveSlotOf(name, anotherPrimary(home), left -> {
            if (left == 0) {
                moved.writeBySql("new");
                fleet.settle();
                members.forEach(member -> assertThat(moved.trace(member)).isEqualTo("new from mysql"));
            }
        });
        redis.moveSlotOf(name, home, left -> {});

        fleet.assertCached(moved, Tiering.REDIS_ONLY, "new");
        fleet.settle();
        fleet.assertCached(neighbour, Tiering.REDIS_ONLY, "old");
        assertThat(loads.getAsInt()).isZero();
    }

    @Test
    void shardDown_failsOnlyItsOwnKeys() {
        LocalServer dead = redis.primaryOf("{06S}");
        LocalServer replica = redis.replicasOf(dead).get(0);
        Key onDead = cachedKeyWhere(dead::equals);
        Key onLive = cachedKeyWhere(server -> !server.equals(dead));
        Instance.Builder application = Instance.on(fleet.database(), Traffic.Scores.class)
                .withoutDatabus()
                .with("tiered.counters.timeout", "500ms");
        redis.properties("spring.data.redis").forEach(application::with);

        try (Instance impatient = application.start()) {
            Traffic.Scores scores = impatient.get(Traffic.Scores.class);
            replica.kill();
            dead.kill();
            onDead.writeBySql("new");
            fleet.settle();
            fleet.assertCached(onLive, Tiering.REDIS_ONLY, "old");
            members.forEach(member -> assertThat(onDead.trace(member)).isEqualTo("new from mysql"));

            Map<Long, Long> ones = LongStream.range(0, 300).boxed().collect(Collectors.toMap(id -> id, id -> 1L));
            var partial = catchThrowableOfType(PartialCounterUpdateException.class, () -> scores.incrementPoints(ones));
            assertThat(partial.changedKeys().size()).isBetween(150, 250);
            assertThat(partial.unknownKeys()).isEmpty();
            Long live = (Long) partial.changedKeys().iterator().next();
            Long unreachable = (Long) partial.unchangedKeys().iterator().next();
            assertThat(scores.incrementPoints(live)).isEqualTo(2);
            assertThatThrownBy(() -> scores.incrementPoints(unreachable))
                    .isInstanceOf(TransientDataAccessResourceException.class);

            dead.restart();
            redis.restart(replica);
            eventually()
                    .ignoreExceptions()
                    .until(() -> scores.findById(unreachable).isEmpty());
            fleet.assertCached(onDead, Tiering.REDIS_ONLY, "new");
        }
    }
}
