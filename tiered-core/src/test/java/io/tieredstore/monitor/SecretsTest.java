package io.tieredstore.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class SecretsTest {

    @Test
    void reasonOf_messageWithUrls_hidesTheirPasswords() {
        var failure = new IllegalStateException(
                "outer",
                new IOException("redis://app:p@ss@cache:6379/0 jdbc:mysql://db/blog?password=hunter2&user=app\nmore"));

        assertThat(Secrets.reasonOf(failure))
                .isEqualTo("redis://***@cache:6379/0 jdbc:mysql://db/blog?password=***&user=app");
    }
}
