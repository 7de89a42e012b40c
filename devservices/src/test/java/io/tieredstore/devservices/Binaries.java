package io.tieredstore.devservices;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;

/** Server binaries named by the environment. A test that lacks one is skipped, except in CI, where it fails. */
final class Binaries {

    private Binaries() {}

    static Path mysqld() {
        return named("TIERED_DEVSERVICES_MYSQLD");
    }

    static Path redisServer() {
        return named("TIERED_DEVSERVICES_REDISSERVER");
    }

    static Path memcached() {
        return named("TIERED_DEVSERVICES_MEMCACHED");
    }

    private static Path named(String variable) {
        String path = System.getenv(variable);
        if ("true".equals(System.getenv("CI"))) {
            assertThat(path).as(variable + " must be set in CI").isNotBlank();
        }
        assumeTrue(path != null && !path.isBlank(), variable + " is not set");
        return Path.of(path);
    }
}
