package io.tieredstore.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ActuatorTest extends HttpTest {

    @Test
    void health_running_isUp() {
        assertThat(get("/actuator/health").expect(200).text("status")).isEqualTo("UP");
    }

    @Test
    void tiered_exposed_mapsTheShardsAndIsReadOnly() {
        assertThat(get("/actuator/tiered/shards").expect(200).body().toString()).contains("post_0000_");
        send("POST", "/actuator/tiered/inspect", Map.of()).expect(405);
    }

    @Test
    void metrics_repeatedFetch_countsLocalReads() {
        String id = send("POST", "/posts", Map.of("authorId", 1, "text", "hot")).text("id");
        long before = localReads();

        await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
            get("/posts/" + id).expect(200);
            assertThat(localReads()).isGreaterThan(before);
        });
    }

    @Test
    void activity_entityOfCountersAlone_hasItsReadsFromRedis() {
        String id =
                send("POST", "/posts", Map.of("authorId", 1, "text", "counted")).text("id");
        long before = sharedReadsOf("post_stats");

        get("/posts/" + id).expect(200);

        assertThat(sharedReadsOf("post_stats")).isEqualTo(before + 1);
    }

    private long sharedReadsOf(String entity) {
        return get("/actuator/tiered/activity")
                .body()
                .get("reads")
                .valueStream()
                .filter(reads -> reads.get("entity").stringValue().equals(entity))
                .findFirst()
                .orElseThrow()
                .get("shared")
                .asLong();
    }

    private long localReads() {
        return get("/actuator/metrics/tiered.reads?tag=entity:post&tag=tier:local")
                .expect(200)
                .body()
                .at("/measurements/0/value")
                .asLong();
    }
}
