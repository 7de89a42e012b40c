package io.tieredstore.repository.scanned;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.annotation.Sharded;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.annotation.Before;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.data.annotation.Id;
import org.springframework.data.repository.CrudRepository;
import org.springframework.transaction.annotation.Transactional;

/** Repositories found without an enabling annotation, and what users add to them. */
class ScannedRepositoriesTest {

    @Sharded
    record Note(@Id Long id, String text) {}

    interface Shouting {
        String shout(String text);
    }

    static class ShoutingImpl implements Shouting {
        @Override
        public String shout(String text) {
            return text + "!";
        }
    }

    interface Fallback<T, ID> {
        Optional<T> findById(ID id);
    }

    static class FallbackImpl implements Fallback<Note, Long> {
        @Override
        public Optional<Note> findById(Long id) {
            return Optional.of(new Note(id, "fragment"));
        }
    }

    interface Plain extends TieredRepository<Note, Long>, Shouting {
        default String textOf(long id) {
            return findById(id).orElseThrow().text();
        }

        @Transactional
        default void saveThenFail(Note note) {
            save(note);
            throw new IllegalStateException("undone");
        }
    }

    interface Watched extends TieredRepository<Note, Long> {}

    interface WithFragment extends TieredRepository<Note, Long>, Fallback<Note, Long> {}

    interface WithDefault extends TieredRepository<Note, Long> {
        @Override
        default Optional<Note> findById(Long id) {
            return Optional.of(new Note(id, "default"));
        }
    }

    @Transactional
    interface InTransaction extends TieredRepository<Note, Long> {
        // As in all of Spring Data, the annotation covers the methods that this interface declares.
        @Override
        Optional<Note> findById(Long id);
    }

    interface ReadInTransaction extends TieredRepository<Note, Long> {
        @Override
        @Transactional
        Optional<Note> findById(Long id);
    }

    interface OfAnotherModule extends CrudRepository<Note, Long> {}

    @Aspect
    static class Watcher {
        final AtomicInteger reads = new AtomicInteger();

        @Before(
                "execution(* findById(..)) && target(io.tieredstore.repository.scanned.ScannedRepositoriesTest.Watched)")
        void count() {
            reads.incrementAndGet();
        }
    }

    @AutoConfigurationPackage
    static class Application {}

    @AutoClose
    private static Instance instance;

    private static Note note;

    @BeforeAll
    static void start() {
        instance = Instance.on(Servers.database())
                .withBeans(Application.class, Watcher.class)
                .withoutDatabus()
                .with("tiered.max-staleness", "1h")
                .start();
        Plain plain = instance.get(Plain.class);
        note = plain.save(new Note(null, "stored"));
        eventually().until(() -> tiersOfTwoReads(Plain.class).equals(List.of("local")));
    }

    @Test
    void scan_leavesOtherModulesRepositoriesAlone() {
        assertThatThrownBy(() -> instance.get(OfAnotherModule.class)).hasMessageContaining("No qualifying bean");
    }

    @Test
    void fragmentsAndDefaultMethods_work() {
        assertThat(instance.get(Plain.class).shout("a")).isEqualTo("a!");
        assertThat(instance.get(Plain.class).textOf(note.id())).isEqualTo("stored");
    }

    @Test
    void findById_replacedByTheUser_isNeverShortcut() {
        TieredRepository<Note, Long> withFragment = instance.get(WithFragment.class);
        TieredRepository<Note, Long> withDefault = instance.get(WithDefault.class);

        for (int call = 0; call < 3; call++) {
            assertThat(withFragment.findById(note.id())).map(Note::text).contains("fragment");
            assertThat(withDefault.findById(note.id())).map(Note::text).contains("default");
        }
    }

    @Test
    void findById_withAnAspect_isAdvisedEveryTime() {
        tiersOfTwoReads(Watched.class);
        tiersOfTwoReads(Watched.class);

        assertThat(instance.get(Watcher.class).reads).hasValue(4);
    }

    @Test
    void findById_transactionalInterfaceOrMethod_readsMySqlEveryTime() {
        assertThat(tiersOfTwoReads(InTransaction.class)).containsExactly("mysql");
        assertThat(tiersOfTwoReads(ReadInTransaction.class)).containsExactly("mysql");
    }

    @Test
    void transactionalDefaultMethod_rollsBack() {
        Plain plain = instance.get(Plain.class);

        assertThatThrownBy(() -> plain.saveThenFail(new Note(5L, "a"))).hasMessage("undone");
        assertThat(plain.existsById(5L)).isFalse();
    }

    @Test
    void objectMethods_work() {
        Object plain = instance.get(Plain.class);

        assertThat(new HashSet<>(List.of(plain, instance.get(Plain.class), instance.get(Watched.class))))
                .hasSize(2);
        assertThat(plain.toString()).contains("Repository");
    }

    private static List<String> tiersOfTwoReads(Class<? extends TieredRepository<Note, Long>> type) {
        return instance.tiersDuring("note", () -> {
            assertThat(instance.get(type).findById(note.id())).contains(note);
            assertThat(instance.get(type).findById(note.id())).contains(note);
        });
    }
}
