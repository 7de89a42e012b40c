package io.tieredstore.index;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.annotation.Unique;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.support.TieredConfigurationException;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TestDatabase;
import java.time.DayOfWeek;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.data.annotation.Id;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.Pageable;

class IndexRefusalTest {

    @Sharded
    @IndexContent(owner = "authorId", index = "day")
    record Post(@Id Long id, long authorId, DayOfWeek day, int score, String text) {}

    interface NoIndex extends TieredRepository<Post, Long> {
        List<Post> findByText(String text);
    }

    interface NoField extends TieredRepository<Post, Long> {
        List<Post> findByAuthorIdAndScoreLessThan(long authorId, int score);
    }

    interface NoOwner extends TieredRepository<Post, Long> {
        List<Post> findByScoreGreaterThan(int score);
    }

    interface Either extends TieredRepository<Post, Long> {
        List<Post> findByAuthorIdOrDay(long authorId, DayOfWeek day);
    }

    interface Like extends TieredRepository<Post, Long> {
        List<Post> findByAuthorIdAndTextLike(long authorId, String text);
    }

    interface EnumRange extends TieredRepository<Post, Long> {
        List<Post> findByAuthorIdAndDayAfter(long authorId, DayOfWeek day);
    }

    interface OtherOrder extends TieredRepository<Post, Long> {
        List<Post> findByAuthorIdOrderByScoreDesc(long authorId);
    }

    interface Offsets extends TieredRepository<Post, Long> {
        Page<Post> findByAuthorId(long authorId, Pageable page);
    }

    interface WrongParameter extends TieredRepository<Post, Long> {
        List<Post> findByAuthorId(String authorId);
    }

    interface WrongResult extends TieredRepository<Post, Long> {
        List<String> findByAuthorId(long authorId);
    }

    interface Projection extends TieredRepository<Post, Long> {
        List<Long> findScoresByAuthorId(long authorId);
    }

    interface Misspelt extends TieredRepository<Post, Long> {
        List<Post> findByAutorId(long authorId);
    }

    @Sharded
    @IndexContent(owner = "autorId")
    record Typo(@Id Long id, long authorId) {}

    interface Typos extends TieredRepository<Typo, Long> {}

    @Sharded
    record Priced(@Id Long id, @Unique Double price) {}

    interface Prices extends TieredRepository<Priced, Long> {}

    private static final TestDatabase DATABASE = Servers.database();

    static Stream<Arguments> refusals() {
        return Stream.of(
                Arguments.of(
                        NoIndex.class,
                        "NoIndex.findByText",
                        "@IndexContent(owner = \"text\"), or the field with @Unique"),
                Arguments.of(
                        NoField.class,
                        "NoField.findByAuthorIdAndScoreLessThan",
                        "Add \"score\" to the index = {...} of @IndexContent(owner = \"authorId\")"),
                Arguments.of(NoOwner.class, "would visit every table", "onEveryTable()"),
                Arguments.of(Either.class, "has an Or", "Use In"),
                Arguments.of(Like.class, "predicate on text", "Use equality"),
                Arguments.of(EnumRange.class, "range on day", "Use In"),
                Arguments.of(OtherOrder.class, "orders by another field", "OrderByIdDesc"),
                Arguments.of(Offsets.class, "Pageable", "ScrollPosition and Limit"),
                Arguments.of(WrongParameter.class, "no fitting parameter for authorId", "Declare a long"),
                Arguments.of(WrongResult.class, "cannot return", "the entity or its id"),
                Arguments.of(Projection.class, "findScoresByAuthorId", "findIdsBy"),
                Arguments.of(Misspelt.class, "autorId", "Name it after the fields"),
                Arguments.of(Typos.class, "'autorId'", "authorId"),
                Arguments.of(Prices.class, "Priced.price", "an integer, a String"));
    }

    @ParameterizedTest
    @MethodSource("refusals")
    void startUp_namesTheMistakeAndTheRemedy(Class<?> repository, String problem, String remedy) {
        Instance.Builder application = Instance.on(DATABASE, repository).with("logging.level.root", "OFF");

        assertThatThrownBy(application::start)
                .rootCause()
                .isInstanceOf(TieredConfigurationException.class)
                .hasMessageContainingAll(problem, remedy);
    }
}
