package io.tieredstore.devservices;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.core.env.Environment;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

@SpringBootTest(classes = DevServicesTest.Empty.class, properties = "tiered.devservices.memcached=")
@DirtiesContext
class DynamicPropertySourceTest {

    @DynamicPropertySource
    static void sql(DynamicPropertyRegistry registry) {
        registry.add("spring.datasource.url", () -> "unused");
    }

    @Test
    void startsOnlyWhatTestLeavesOut(@Autowired Environment environment) {
        assertThat(environment.getProperty("spring.datasource.url")).isEqualTo("unused");
        assertThat(environment.getProperty("spring.data.redis.host")).isEqualTo("127.0.0.1");
        assertThat(environment.getProperty("tiered.memcached.servers")).isNull();
    }
}
