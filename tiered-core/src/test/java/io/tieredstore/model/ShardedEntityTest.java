package io.tieredstore.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tieredstore.annotation.Column;
import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.support.TieredConfigurationException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.Version;

class ShardedEntityTest {

    record Bare(@Id Long id) {}

    @Sharded
    record NoKey(Long id) {}

    @Sharded
    record TwoKeys(@Id Long a, @Id Long b) {}

    @Sharded
    record IntKey(@Id Integer id) {}

    @Sharded(shards = 0)
    record NoShards(@Id Long id) {}

    @Sharded(shards = 4097)
    record ManyShards(@Id Long id) {}

    @Sharded(period = ShardPeriod.MONTH)
    record Timeless(@Id String id) {}

    @Sharded(name = "a`; b")
    record OddName(@Id Long id) {}

    @Sharded(name = "log_2027")
    record NameLikeAShard(@Id Long id) {}

    @Sharded
    record OddColumn(@Id Long id, @Column(name = "a b") String text) {}

    @Sharded
    record SameColumn(
            @Id Long id, String text, @Column(name = "TEXT") String other) {}

    @Sharded
    record LengthOnNumber(@Id Long id, @Column(length = 3) int size) {}

    @Sharded
    record LargeScale(@Id Long id, @Column(scale = 31) BigDecimal price) {}

    @Sharded
    record TextVersion(@Id Long id, @Version String version) {}

    @Sharded
    record LegacyDate(@Id Long id, Date at) {}

    @Sharded
    record NestedStream(@Id Long id, Map<String, List<InputStream>> files) {}

    @Sharded
    record Anything(@Id Long id, Object value) {}

    interface Shape {}

    @Sharded
    record Abstract(@Id Long id, Shape shape) {}

    @Sharded
    record Maybe(@Id Long id, Optional<String> text) {}

    static Stream<Arguments> mistakes() {
        return Stream.of(
                Arguments.of(Bare.class, "no @Sharded", "Annotate it"),
                Arguments.of(NoKey.class, "has no @Id", "org.springframework.data.annotation.Id"),
                Arguments.of(TwoKeys.class, "cannot be mapped", "at most one @Id"),
                Arguments.of(IntKey.class, "key of type Integer", "a Long, a String or a UUID"),
                Arguments.of(NoShards.class, "shards = 0", "1 to 4096"),
                Arguments.of(ManyShards.class, "shards = 4097", "1 to 4096"),
                Arguments.of(Timeless.class, "holds no time", "Use a Long key"),
                Arguments.of(OddName.class, "a`; b", "@Sharded(name"),
                Arguments.of(NameLikeAShard.class, "log_2027", "four digits"),
                Arguments.of(OddColumn.class, "'a b'", "@Column(name"),
                Arguments.of(SameColumn.class, "share the column", "Rename"),
                Arguments.of(LengthOnNumber.class, ".size", "on a String"),
                Arguments.of(LargeScale.class, ".price", "0 to 30"),
                Arguments.of(TextVersion.class, "cannot be a @Version", "Long or Integer"),
                Arguments.of(LegacyDate.class, "java.util.Date", "java.time"),
                Arguments.of(NestedStream.class, "java.io.InputStream", "@Transient"),
                Arguments.of(Anything.class, "unsupported type", "@Transient"),
                Arguments.of(Abstract.class, "@JsonTypeInfo", "@Transient"),
                Arguments.of(Maybe.class, "java.util.Optional", "@Transient"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void entity_withAMistake_isRefusedWithCauseAndRemedy(Class<?> type, String problem, String remedy) {
        var failure = catchThrowableOfType(TieredConfigurationException.class, () -> new ShardedEntity<>(type));

        assertThat(failure.problem()).contains(type.getSimpleName(), problem);
        assertThat(failure.remedy()).contains(remedy);
    }

    @Sharded
    record HTTPLogLine(
            @Id Long id,
            long authorId,
            String rawURL,
            @Column(name = "Msg", length = 9) String text) {}

    @Test
    void names_areSnakeCaseUnlessGiven() {
        TableFamily family = new ShardedEntity<>(HTTPLogLine.class).family();

        assertThat(family.name()).isEqualTo("http_log_line");
        assertThat(family.columns())
                .map(column -> column.name() + " " + column.sqlType())
                .containsExactly("id BIGINT", "author_id BIGINT", "raw_url MEDIUMTEXT", "Msg VARCHAR(9)");
    }

    record Point(int x, Instant at) {}

    record Frozen(Point point, BigDecimal price) {}

    record Tags(List<String> tags) {}

    record DeepList(Point point, Tags tags) {}

    @Test
    void isImmutable_onlyIfNothingInsideCanChange() {
        assertThat(new EntityModel<>(Frozen.class).isImmutable()).isTrue();
        assertThat(new EntityModel<>(DeepList.class).isImmutable()).isFalse();
    }
}
