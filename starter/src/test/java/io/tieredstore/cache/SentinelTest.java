package io.tieredstore.cache;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.devservices.LocalServer;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.RedisSentinels;
import io.tieredstore.testing.Servers;
import org.junit.jupiter.api.Test;

class SentinelTest extends FailoverContract<RedisSentinels> {

    @Override
    RedisSentinels newRedis() {
        return new RedisSentinels();
    }

    private Instance.Builder withOwnRedis() {
        Instance.Builder application =
                Instance.on(Servers.database(), Traffic.Scores.class).withoutDatabus();
        redis.properties("tiered.counters.redis").forEach(application::with);
        return application;
    }

    @Test
    void countersOwnRedis_withOneSentinelDown_isFoundAndWaitsForBothReplicas() {
        LocalServer sentinel = redis.sentinels().get(2);
        sentinel.kill();
        try (Instance instance = withOwnRedis().start()) {
            assertThat(instance.get(Traffic.Scores.class).incrementPoints(1L)).isEqualTo(1);
            eventually().until(() -> instance.measure("tiered.redis.replicas") == 2);
        } finally {
            redis.restartSentinel(sentinel);
        }
    }

    @Test
    void start_withAWrongSentinelPassword_isRefusedWithoutShowingIt() {
        assertThat(withOwnRedis()
                        .with("tiered.counters.redis.sentinel.password", "hunter2")
                        .refusal())
                .hasMessageContainingAll("tiered.counters.redis", "WRONGPASS", "sentinels")
                .hasMessageNotContaining("hunter2");
    }
}
