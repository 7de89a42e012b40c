package io.tieredstore.repository;

import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.annotation.Sharded;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TestDatabase;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.data.annotation.CreatedBy;
import org.springframework.data.annotation.CreatedDate;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.LastModifiedBy;
import org.springframework.data.annotation.LastModifiedDate;
import org.springframework.data.annotation.Version;
import org.springframework.data.auditing.DateTimeProvider;
import org.springframework.data.domain.AuditorAware;

class AuditingTest {
    @Sharded
    record Page(
            @Id Long id,
            String text,
            @CreatedDate Instant created,
            @CreatedBy String author,
            @LastModifiedDate Instant modified,
            @LastModifiedBy String editor) {
        Page(Long id) {
            this(id, "", null, null, null, null);
        }
    }

    abstract static class Audited {
        @CreatedDate
        LocalDateTime created;

        @CreatedDate
        LocalDate day;

        @LastModifiedDate
        long modified;

        @LastModifiedBy
        String editor;
    }

    @Sharded
    static class Draft extends Audited {
        @Id
        String name;

        @Version
        Long version;
    }

    interface Pages extends TieredRepository<Page, Long> {}

    interface Drafts extends TieredRepository<Draft, String> {}

    static class Users {
        // It needs the repository that needs it.
        @Bean
        AuditorAware<String> auditor(Pages pages) {
            return () -> Optional.of(USER.get());
        }
    }

    static class FixedTime {
        @Bean
        DateTimeProvider times() {
            return () -> Optional.of(Instant.EPOCH);
        }
    }

    private static final AtomicReference<String> USER = new AtomicReference<>();
    private static final TestDatabase DATABASE = Servers.database();

    @AutoClose
    private static Instance instance;

    private final Pages pages = instance.get(Pages.class);
    private final Instant start = Instant.now().truncatedTo(ChronoUnit.MILLIS);

    @BeforeAll
    static void start() {
        instance = Instance.on(DATABASE, Pages.class, Drafts.class)
                .withBeans(Users.class)
                .withoutDatabus()
                .start();
    }

    @BeforeEach
    void signIn() {
        USER.set("ann");
    }

    @Test
    void record_getsItsCreationOnce_andEachModification() {
        Page created = pages.save(new Page(null));
        USER.set("bob");
        Page edited = pages.save(created);

        assertThat(created.created())
                .isBetween(start, Instant.now())
                .isEqualTo(created.modified())
                .isEqualTo(edited.created());
        assertThat(edited.modified()).isAfter(created.modified());
        assertThat(List.of(created.author(), created.editor(), edited.author(), edited.editor()))
                .containsExactly("ann", "ann", "ann", "bob");
        assertThat(pages.findById(created.id())).contains(edited);
    }

    @Test
    void classWithAVersion_isFilledInPlace() {
        var draft = new Draft();
        draft.name = "a";
        Drafts drafts = instance.get(Drafts.class);
        drafts.save(draft);
        LocalDateTime created = draft.created;
        USER.set("bob");
        drafts.save(draft);

        assertThat(created.atZone(ZoneId.systemDefault()).toInstant()).isBetween(start, Instant.now());
        assertThat(List.of(draft.created, draft.day, draft.editor))
                .containsExactly(created, created.toLocalDate(), "bob");
        assertThat(draft.modified).isBetween(start.toEpochMilli(), System.currentTimeMillis());
        assertThat(drafts.findById("a").orElseThrow())
                .usingRecursiveComparison()
                .isEqualTo(draft);
    }

    @Test
    void assignedId_isACreationOnlyIfThereIsNoSuchRow() {
        DATABASE.sql().update("INSERT INTO page_0000 (id) VALUES (1)");

        assertThat(pages.saveAll(List.of(new Page(1L), new Page(2L))))
                .extracting(Page::author)
                .containsExactly(null, "ann");
        assertThat(pages.insert(new Page(3L)).author()).isEqualTo("ann");
    }

    @Test
    void dateTimeProvider_givesTheTime() {
        try (Instance fixed = Instance.on(DATABASE, Pages.class)
                .withBeans(Users.class, FixedTime.class)
                .withoutDatabus()
                .start()) {
            assertThat(fixed.get(Pages.class).save(new Page(null)).created()).isEqualTo(Instant.EPOCH);
        }
    }
}
