package io.tieredstore.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tieredstore.annotation.Cached;
import io.tieredstore.annotation.DeviceStream;
import io.tieredstore.annotation.Membership;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.repository.MembershipRepository;
import io.tieredstore.repository.StreamRepository;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.support.Chore;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TestDatabase;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.data.annotation.CreatedBy;
import org.springframework.data.annotation.CreatedDate;
import org.springframework.data.annotation.Id;
import org.springframework.data.repository.CrudRepository;

@ExtendWith(OutputCaptureExtension.class)
class StartupRefusalTest {

    @Sharded
    record Note(@Id Long id) {}

    @Sharded(name = "note")
    record Namesake(@Id Long id) {}

    @Sharded(flag = 16)
    record Flagged(@Id Long id) {}

    @Sharded
    @Cached(ttl = "soon")
    record Timed(@Id Long id) {}

    record Bare(@Id Long id) {}

    interface Notes extends TieredRepository<Note, Long> {}

    interface Namesakes extends TieredRepository<Namesake, Long> {}

    interface FlaggedRows extends TieredRepository<Flagged, Long> {}

    interface TimedRows extends TieredRepository<Timed, Long> {}

    interface BareRows extends TieredRepository<Bare, Long> {}

    interface WrongKey extends TieredRepository<Note, String> {}

    interface Unroutable extends TieredRepository<Note, Long> {
        List<Note> findByIdGreaterThan(long id);
    }

    @Sharded
    record JpaKey(@jakarta.persistence.Id Long id) {}

    @Sharded
    record JpaVersion(
            @Id Long id, @jakarta.persistence.Version Long version) {}

    @Sharded
    record Signed(@Id Long id, @CreatedBy String author) {}

    @Sharded
    record Dated(@Id Long id, @CreatedDate String created) {}

    @Membership(expected = 10)
    record Seen(long id) {}

    @Membership(expected = 10)
    record SeenOn(Date day) {}

    @DeviceStream(device = "device", time = "at")
    record Ping(String device, @CreatedDate Instant at) {}

    interface JpaKeys extends TieredRepository<JpaKey, Long> {}

    interface JpaVersions extends TieredRepository<JpaVersion, Long> {}

    interface SignedRows extends TieredRepository<Signed, Long> {}

    interface DatedRows extends TieredRepository<Dated, Long> {}

    interface SeenRows extends TieredRepository<Seen, Long> {}

    interface SeenDays extends MembershipRepository<SeenOn> {}

    interface Pings extends StreamRepository<Ping> {}

    interface Unimplemented extends TieredRepository<Note, Long> {
        void publish(Note note);
    }

    private static final TestDatabase DATABASE = Servers.database();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            tiered.max-stalenes                | 5s          | tiered.max-stalenes               | max-staleness
            tiered.entities.note.cache.tll     | 5s          | tiered.entities.note.cache.tll    | tier, local, ttl
            tiered.databus                     | false       | tiered.databus                    | enabled
            tiered.entities.notes.cache.ttl    | 5s          | tiered.entities.notes             | [note]
            tiered.entities.note.databases     | other       | 'other'                           | tiered.databases.other.url
            tiered.entities.note.cache.tier    | memcached   | no server is configured           | tiered.memcached.servers
            tiered.memcached.servers           | 127.0.0.1   | tiered.memcached.servers          | host:port
            tiered.max-staleness               | 10          | 10 ms                             | with its unit
            tiered.local-cache-size            | 100TB       | tiered.local-cache-size           | part of the heap
            tiered.observations.enabled        | true        | no ObservationRegistry            | actuator
            tiered.databases.default.pool-size | 1           | pool-size is 1                    | 2 or more
            """)
    void start_wrongProperty_namesItAndTheRemedy(String property, String value, String problem, String remedy) {
        var refusal = Instance.on(DATABASE, Notes.class).with(property, value).refusal();

        assertThat(refusal.problem()).contains(problem);
        assertThat(refusal.remedy()).contains(remedy);
    }

    static Stream<Arguments> wrongRepositories() {
        return Stream.of(
                Arguments.of(BareRows.class, "Bare has a TieredRepository but no @Sharded"),
                Arguments.of(
                        JpaKeys.class,
                        "JpaKey.id has jakarta.persistence.Id, which only JPA reads. Import org.springframework.data.annotation.Id"),
                Arguments.of(JpaVersions.class, "Import org.springframework.data.annotation.Version"),
                Arguments.of(SignedRows.class, "no AuditorAware bean"),
                Arguments.of(DatedRows.class, "Dated.created is an auditing date of type String"),
                Arguments.of(SeenRows.class, "Make SeenRows extend MembershipRepository"),
                Arguments.of(SeenDays.class, "SeenOn.day is a Date, which a @Membership cannot hash"),
                Arguments.of(Pings.class, "Ping.at has an auditing annotation"),
                Arguments.of(Unimplemented.class, "a fragment"),
                Arguments.of(Namesakes.class, "both named 'note'"),
                Arguments.of(FlaggedRows.class, "0 to 15"),
                Arguments.of(TimedRows.class, "ttl of Timed is 'soon'"),
                Arguments.of(WrongKey.class, "WrongKey has keys of type String"),
                Arguments.of(Unroutable.class, "Unroutable.findByIdGreaterThan"));
    }

    @ParameterizedTest
    @MethodSource("wrongRepositories")
    void start_wrongRepository_isRefusedEvenUnderLazyInitialization(Class<?> repository, String message) {
        assertThat(Instance.on(DATABASE, Notes.class, repository)
                        .with("spring.main.lazy-initialization", true)
                        .refusal())
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource({
        "tiered.databases.default.pasword, hunter2, no property tiered.databases.default.pasword",
        "tiered.databases.password, hunter2, tiered.databases.password",
        "tiered.memcached, hunter2, no property tiered.memcached",
        "spring.datasource.password, hunter2, refuses (java.sql.SQLException: Access denied",
        "tiered.databases.default.url, jdbc:postgresql://127.0.0.1/a?password=hunter2, jdbc:mysql://host:port/database"
    })
    void start_mistakeAroundAPassword_isReportedWithoutIt(
            String property, String value, String message, CapturedOutput output) {
        Instance.Builder application = Instance.on(DATABASE, Notes.class).with(property, value);

        assertThat(catchThrowableOfType(RuntimeException.class, application::start))
                .hasStackTraceContaining(message)
                .satisfies(failure -> assertThat(Chore.describe(failure)).doesNotContain("hunter2"));
        assertThat(output.getAll()).contains(message).doesNotContain("hunter2");
    }

    @Test
    void start_withJpasId_reportsTheImportAsTheAction(CapturedOutput output) {
        assertThat(catchThrowable(Instance.on(DATABASE, JpaKeys.class)::start)).isNotNull();

        assertThat(output.getAll()).containsIgnoringWhitespaces("""
                Description: JpaKey.id has jakarta.persistence.Id, which only JPA reads.
                Action: Import org.springframework.data.annotation.Id instead.
                """);
    }

    interface CrudNotes extends CrudRepository<Note, Long> {}

    record NoteService(CrudNotes notes) {}

    @Test
    void start_withACrudRepository_namesTheInterfaceToExtend(CapturedOutput output) {
        assertThat(catchThrowable(Instance.on(DATABASE).withBeans(NoteService.class)::start))
                .isNotNull();

        assertThat(output.getAll()).containsSubsequence("Action:", "Make CrudNotes extend TieredRepository.");
    }

    @Test
    void start_whenAStatementFails_isAnalysedToo(CapturedOutput output) {
        TestDatabase damaged = Servers.database();
        Instance.Builder application = Instance.on(damaged, Notes.class).withoutDatabus();
        application.start().close();
        damaged.sql().execute("DROP TABLE tiered_family");

        assertThat(catchThrowable(application::start)).isNotNull();
        assertThat(output.getAll())
                .containsSubsequence("APPLICATION FAILED TO START", "could not start", "tiered_family", "Action:");
    }
}
