package io.tieredstore.sample.account;

import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.sample.HttpTest;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AccountTest extends HttpTest {

    @Test
    void create_thenFetchByIdOrHandle_givesTheAccount() {
        get("/accounts?handle=ann").expectProblem(404, "'ann'", "spelling");

        Answer created = create("Ann").expect(201);

        assertThat(created.text("handle")).isEqualTo("ann");
        assertThat(get("/accounts/" + created.text("id")).body()).isEqualTo(created.body());
        assertThat(get("/accounts?handle=ANN").body()).isEqualTo(created.body());
    }

    @Test
    void create_takenHandleInAnyCase_isAConflict() {
        String first = create("bob").expect(201).text("id");

        create("BOB").expectProblem(409, "'bob' is taken", "another");

        assertThat(get("/accounts?handle=bob").text("id")).isEqualTo(first);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "two words", "a234567890123456789012345678901"})
    void create_badHandle_isRefused(String handle) {
        create(handle).expectProblem(400, "not valid", "1 to 30");
    }

    private Answer create(String handle) {
        return send("POST", "/accounts", Map.of("handle", handle));
    }
}
