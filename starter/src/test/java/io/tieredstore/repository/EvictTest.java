package io.tieredstore.repository;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.annotation.Sharded;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.data.annotation.Id;

/** Two instances, and changes that the binlog does not show. */
class EvictTest {
    @Sharded
    record Sign(@Id Long id, String text) {}

    interface Signs extends TieredRepository<Sign, Long> {}

    private static final TestDatabase DATABASE = Servers.database();

    private static TcpProxy redis;
    private static Instance first;
    private static Instance second;

    private final Signs here = second.get(Signs.class);
    private final Signs there = first.get(Signs.class);

    @BeforeAll
    static void start() {
        redis = TcpProxy.to(Servers.redis().port());
        first = Instance.on(DATABASE, Signs.class)
                .with("tiered.max-staleness", "3s")
                .startProven();
        second = Instance.on(DATABASE, Signs.class)
                .with("tiered.max-staleness", "3s")
                .with("spring.data.redis.port", redis.port())
                .startProven();
    }

    @AfterAll
    static void stop() {
        second.close();
        first.close();
        redis.close();
    }

    private static void unlogged(String sql) {
        DATABASE.inOneSession(session -> {
            session.execute("SET sql_log_bin = 0");
            session.execute(sql);
        });
    }

    private void cacheThenChange(long id) {
        first.awaitProven();
        second.awaitProven();
        unlogged("INSERT INTO sign_0000 VALUES (" + id + ", 'old')");
        assertThat(List.of(text(here, id), text(there, id))).containsOnly("old");
        unlogged("UPDATE sign_0000 SET text = 'new' WHERE id = " + id);
        assertThat(List.of(text(here, id), text(there, id))).containsOnly("old");
    }

    private static String text(Signs signs, long id) {
        return signs.findById(id).orElseThrow().text();
    }

    @Test
    void evict_dropsOneIdEverywhere() {
        cacheThenChange(1);
        cacheThenChange(2);

        here.evict(1L);

        assertThat(text(here, 1)).isEqualTo("new");
        eventually().until(() -> text(there, 1).equals("new"));
        assertThat(text(here, 2)).isEqualTo("old");
    }

    @Test
    void evictAll_dropsEveryIdEverywhere() {
        cacheThenChange(3);

        here.evictAll();

        assertThat(text(here, 3)).isEqualTo("new");
        eventually().until(() -> text(there, 3).equals("new"));
    }

    @Test
    void evict_byAndForAnInstanceThatIsCutOffFromRedis_isNotLost() {
        cacheThenChange(4);
        cacheThenChange(5);
        redis.refuse();
        try {
            there.evict(5L);
            here.evict(4L);
        } finally {
            redis.restore();
        }

        eventually()
                .until(() -> second.isProven()
                        && text(here, 5).equals("new")
                        && text(there, 4).equals("new"));
    }
}
