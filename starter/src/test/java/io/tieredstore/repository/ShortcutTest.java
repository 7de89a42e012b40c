package io.tieredstore.repository;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.annotation.Sharded;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.data.annotation.Id;
import org.springframework.transaction.annotation.Transactional;

class ShortcutTest {

    @Sharded(name = "memo", shards = 1)
    record Memo(@Id Long id, String text) {}

    interface Plain extends TieredRepository<Memo, Long> {}

    interface Replaced extends TieredRepository<Memo, Long> {
        @Override
        default List<Memo> findAllById(Iterable<Long> ids) {
            return List.of(new Memo(0L, "replaced"));
        }
    }

    interface Redeclared extends TieredRepository<Memo, Long> {
        @Override
        @Transactional
        List<Memo> findAllById(Iterable<Long> ids);
    }

    private static final Memo ONE = new Memo(1L, "one");
    private static final Memo TWO = new Memo(2L, "two");

    private static Instance instance;

    @BeforeAll
    static void start() {
        instance = Instance.on(Servers.database(), Plain.class, Replaced.class, Redeclared.class)
                .startProven();
        instance.get(Plain.class).saveAll(List.of(ONE, TWO));
    }

    @AfterAll
    static void stop() {
        instance.close();
    }

    @Test
    void findAllById_inherited_keepsTheOrderAndSkipsRepeatedAndAbsentIds() {
        assertThat(instance.get(Plain.class).findAllById(List.of(2L, 3L, 1L, 2L)))
                .containsExactly(TWO, ONE);
    }

    @Test
    void findAllById_inherited_bypassesTheInterceptors() {
        Iterable<Long> ids = () -> {
            assertThat(new Throwable().getStackTrace())
                    .noneMatch(frame -> frame.getClassName().endsWith("Interceptor")
                            && frame.getClassName().startsWith("org.springframework"));
            return List.of(1L).iterator();
        };

        assertThat(instance.get(Plain.class).findAllById(ids)).containsExactly(ONE);
    }

    @Test
    void findAllById_nulls_areRefused() {
        Plain memos = instance.get(Plain.class);

        assertThatThrownBy(() -> memos.findAllById(null)).hasMessageContaining("must not be null");
        assertThatThrownBy(() -> memos.findAllById(Arrays.asList(1L, null))).hasMessage("None of the ids may be null");
    }

    @Test
    void findAllById_replacedByTheUser_runsTheirCode() {
        Replaced memos = instance.get(Replaced.class);

        assertThat(memos.findAllById(List.of(1L))).extracting(Memo::text).containsExactly("replaced");
        assertThat(memos.findById(1L)).contains(ONE);
    }

    @Test
    void findAllById_redeclaredAsTransactional_readsMySqlEveryTime() {
        Redeclared memos = instance.get(Redeclared.class);

        for (int i = 0; i < 5; i++) {
            assertThat(instance.tiersDuring("memo", () -> memos.findAllById(List.of(1L))))
                    .containsExactly("mysql");
        }
    }
}
