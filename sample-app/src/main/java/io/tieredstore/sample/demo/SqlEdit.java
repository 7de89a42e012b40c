package io.tieredstore.sample.demo;

import static java.util.Objects.requireNonNull;

import io.tieredstore.ops.TieredOperations;
import io.tieredstore.sample.post.Post;
import io.tieredstore.sample.post.PostRepository;
import io.tieredstore.sample.web.Problem;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Updates a cached post as another program would, with no word to the library, and times how long reads take to follow. */
@Component
class SqlEdit {

    /** Consecutive reads that had the same tier and answer. The first ended {@code atMillis} after the commit. */
    record Reads(String tier, boolean fresh, int reads, double atMillis) {}

    /**
     * @param databus whether it was following the binlog. If not, the old entry lives until it is too old.
     * @param delayMillis from the statement's return to the end of the first read that gave the new text
     */
    record Outcome(String sql, boolean databus, Reads before, List<Reads> after, double delayMillis) {}

    private static final Duration PAUSE = Duration.ofMillis(1);

    /** Longer than {@code tiered.max-staleness}. */
    private static final Duration PATIENCE = Duration.ofSeconds(15);

    private final PostRepository posts;
    private final TieredOperations operations;
    private final JdbcClient jdbc;
    private final ServedReads served;

    SqlEdit(PostRepository posts, TieredOperations operations, JdbcClient jdbc, ServedReads served) {
        this.posts = posts;
        this.operations = operations;
        this.jdbc = jdbc;
        this.served = served;
    }

    boolean databusFollows() {
        return operations.activity().reads().stream()
                .anyMatch(reads -> reads.entity().equals("post") && Boolean.TRUE.equals(reads.proven()));
    }

    Outcome run(long id, String text) {
        boolean databus = databusFollows();
        // The first read fills the caches, and the second shows that.
        long version = requireNonNull(posts.require(id).version());
        Reads before = read(id, version, System.nanoTime());

        String sql = "UPDATE " + operations.locate("post", id).table()
                + " SET text = ?, version = version + 1 WHERE id = ? AND version = ?";
        if (jdbc.sql(sql).params(text, id, version).update() == 0) {
            throw new Problem(HttpStatus.CONFLICT, "The post was changed or deleted meanwhile.", "Try again.");
        }
        long committed = System.nanoTime();

        var after = new ArrayList<Reads>();
        Reads last = read(id, version, committed);
        for (; !last.fresh(); last = read(id, version, committed)) {
            if (last.atMillis() > PATIENCE.toMillis()) {
                throw new Problem(
                        HttpStatus.GATEWAY_TIMEOUT,
                        "The row was changed, but reads did not follow in " + PATIENCE.toSeconds() + " s.",
                        "See the console's Databus page.");
            }
            add(after, last);
            LockSupport.parkNanos(PAUSE.toNanos());
        }
        add(after, last);
        // One more, to show that the new text is cached in its turn.
        add(after, read(id, version, committed));
        return new Outcome(sql, databus, before, after, last.atMillis());
    }

    private Reads read(long id, long oldVersion, long since) {
        ServedReads.Served<Post> post = served.watch(() -> posts.require(id));
        return new Reads(
                post.tier(), requireNonNull(post.value().version()) > oldVersion, 1, (System.nanoTime() - since) / 1e6);
    }

    private static void add(List<Reads> runs, Reads read) {
        Reads run = runs.isEmpty() ? null : runs.get(runs.size() - 1);
        if (run != null && run.tier().equals(read.tier()) && run.fresh() == read.fresh()) {
            runs.set(runs.size() - 1, new Reads(run.tier(), run.fresh(), run.reads() + 1, run.atMillis()));
        } else {
            runs.add(read);
        }
    }
}
