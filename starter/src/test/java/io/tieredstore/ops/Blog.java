package io.tieredstore.ops;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.annotation.Counter;
import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.annotation.Unique;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.testing.TestDatabase;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.data.annotation.Id;
import org.springframework.jdbc.core.JdbcTemplate;

/** The entities and the steps that the tests of operations share. */
final class Blog {

    @Sharded(shards = 2, period = ShardPeriod.MONTH)
    @IndexContent(owner = "author")
    @SuppressWarnings("ArrayRecordComponent")
    record Post(
            @Id Long id,
            long author,
            String text,
            byte[] picture,
            BigDecimal price,
            Double score,
            @Counter long likes) {
        static Post of(Long id, long author, String text) {
            return new Post(id, author, text, null, null, null, 0);
        }
    }

    @Sharded(shards = 2)
    record Account(@Id String id, @Unique String handle, long balance) {}

    interface Posts extends TieredRepository<Post, Long> {
        List<Long> findIdsByAuthor(long author);

        long incrementLikes(Long id, long delta);
    }

    interface Accounts extends TieredRepository<Account, String> {
        Optional<Account> findByHandle(String handle);
    }

    private Blog() {}

    /** Saves posts of every kind of value in that month, such as 201903, by an author of that number. */
    static List<Post> fill(Posts posts, int month, int count) {
        Instant time =
                YearMonth.of(month / 100, month % 100).atDay(9).atStartOfDay().toInstant(ZoneOffset.UTC);
        return posts.saveAll(IntStream.range(0, count)
                .mapToObj(i -> new Post(
                        posts.newIdAt(time),
                        month,
                        i % 7 == 0 ? null : "微博 😀 '" + i + "\\ ",
                        i % 3 == 0 ? null : new byte[] {0, (byte) i, -1},
                        BigDecimal.valueOf(i, 3),
                        i / 3.0,
                        0))
                .toList());
    }

    static Job awaitEnd(TieredOperations operations, Job job) {
        return eventually()
                .atMost(Duration.ofSeconds(90))
                .pollInterval(Duration.ofMillis(50))
                .until(() -> operations.job(job.id()), now -> now.state().hasEnded());
    }

    /** Starts it, approves it if need be, and expects it to succeed. */
    static Job carryOut(TieredOperations operations, Task task) {
        Job job = operations.start(task, 1_000_000);
        return awaitDone(operations, job.plan().needsApproval() ? operations.approve(job.id()) : job);
    }

    static Job awaitDone(TieredOperations operations, Job job) {
        Job ended = awaitEnd(operations, job);
        assertThat(ended.state()).as(ended.message()).isEqualTo(Job.State.DONE);
        return ended;
    }

    /** Every row of the tables whose names start and end so, read by plain SQL, as text in order. */
    static List<String> dump(String family, String suffix, TestDatabase... databases) {
        return Stream.of(databases)
                .flatMap(database -> database.tables(family).stream()
                        .filter(table -> table.endsWith(suffix))
                        .flatMap(table -> database.sql().queryForList("SELECT * FROM " + table).stream()))
                .map(row -> Arrays.deepToString(row.values().toArray()))
                .sorted()
                .toList();
    }

    static List<String> scratchTables(TestDatabase database, String kind) {
        return database.sql().queryForList("SHOW TABLES LIKE '\\_tiered\\_" + kind + "%'", String.class);
    }

    /** Keeps a transaction open that has read the table, until the action has run. */
    static void whileInUse(TestDatabase database, String table, Runnable action) {
        database.inOneSession((JdbcTemplate sql) -> {
            sql.execute("START TRANSACTION");
            sql.queryForList("SELECT 1 FROM " + table + " LIMIT 1");
            action.run();
            sql.execute("COMMIT");
        });
    }
}
