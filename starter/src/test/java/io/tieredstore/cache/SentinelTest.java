package io.tieredstore.cache;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.devservices.LocalServer;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.RedisSentinels;
import io.tieredstore.testing.Servers;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessException;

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
    void primary_withoutItsReplicasAndAMajorityOfSentinels_acknowledgesNothing() {
        try (var own = new RedisSentinels()) {
            Instance.Builder application = Instance.on(Servers.database(), Traffic.Scores.class)
                    .withoutDatabus()
                    .with("tiered.counters.timeout", "2s");
            own.properties("tiered.counters.redis").forEach(application::with);
            try (Instance instance = application.start()) {
                Traffic.Scores scores = instance.get(Traffic.Scores.class);
                assertThat(scores.incrementPoints(1L)).isEqualTo(1);
                eventually().until(() -> instance.measure("tiered.redis.replicas") == 2);
                List<LocalServer> replicas = own.replicasOf(own.primaryOf("any"));
                own.sentinels().subList(1, 3).forEach(LocalServer::kill);
                replicas.forEach(LocalServer::kill);

                // Together longer than it waits for a missing replica.
                for (int i = 0; i < 2; i++) {
                    assertThatThrownBy(() -> scores.incrementPoints(1L)).isInstanceOf(DataAccessException.class);
                }
            }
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
