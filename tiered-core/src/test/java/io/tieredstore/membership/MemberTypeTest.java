package io.tieredstore.membership;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.annotation.Membership;
import io.tieredstore.model.Conversions;
import io.tieredstore.support.TieredConfigurationException;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class MemberTypeTest {

    record Bare(long id) {}

    @Membership(expected = 0)
    record Empty(long id) {}

    @Membership(expected = 1, falsePositiveRate = 0)
    record Perfect(long id) {}

    @Membership(expected = 1, falsePositiveRate = Double.NaN)
    record Undefined(long id) {}

    @Membership(expected = 1, window = "a while")
    record Vague(long id) {}

    @Membership(expected = 1)
    record Nested(Set<String> tags) {}

    @Membership(expected = 1, name = "{a}")
    record Tagged(long id) {}

    static Stream<Arguments> mistakes() {
        return Stream.of(
                Arguments.of(Bare.class, "no @Membership"),
                Arguments.of(Empty.class, "expected = 0"),
                Arguments.of(Perfect.class, "falsePositiveRate = 0.0"),
                Arguments.of(Undefined.class, "falsePositiveRate = NaN"),
                Arguments.of(Vague.class, "The window of Vague is 'a while'"),
                Arguments.of(Nested.class, "Nested.tags is a Set"),
                Arguments.of(Tagged.class, "the name '{a}'"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void type_withAMistake_isRefused(Class<?> type, String problem) {
        assertThatThrownBy(() -> new MemberType<>(type, Conversions.NONE))
                .isInstanceOf(TieredConfigurationException.class)
                .hasMessageContaining(problem);
    }
}
