package io.tieredstore.ops.job;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.ops.Job;
import io.tieredstore.ops.Plan;
import io.tieredstore.ops.Task;
import io.tieredstore.sql.Pool;
import io.tieredstore.sql.Sql;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** The jobs in the catalog. Tasks and plans are JSON, format 1. */
final class JobTable {

    private static final JsonMapper JSON = JsonMapper.shared();
    private static final int MAX_MESSAGE = 2000;

    private final Pool pool;

    JobTable(Catalog catalog) {
        this.pool = catalog.pool();
    }

    long add(Task task, Plan plan, Job.State state, int rowsPerSecond) {
        Sql insert = Sql.of(
                "INSERT INTO tiered_job (task, plan, state, rows_per_second, message, memo, created, updated)"
                        + " VALUES (?, ?, ?, ?, '', '', UTC_TIMESTAMP(6), UTC_TIMESTAMP(6)); SELECT LAST_INSERT_ID()",
                JSON.writeValueAsString(task),
                JSON.writeValueAsString(plan),
                state.name(),
                rowsPerSecond);
        return pool.query(insert, row -> row.getLong(1)).get(0);
    }

    Optional<Job> find(long id) {
        return read(Sql.of("id = ?", id)).stream().findFirst();
    }

    /** All that have not ended, and the latest that have. Newest first. */
    List<Job> latest(int ended) {
        var jobs = new ArrayList<>(read(Sql.of("state IN ").tuple(states(false))));
        jobs.addAll(read(Sql.of("state IN ").tuple(states(true)).append(" ORDER BY id DESC LIMIT " + ended)));
        jobs.sort(Comparator.comparingLong(Job::id).reversed());
        return jobs;
    }

    /** The job that has begun, or else the oldest that waits. */
    Optional<Job> next() {
        return read(Sql.of("state IN ('QUEUED', 'RUNNING', 'CANCELLING') ORDER BY state = 'QUEUED', id LIMIT 1"))
                .stream()
                .findFirst();
    }

    /** A job with this task that is open, or that was cancelled or failed within the time. */
    Optional<Job> like(Task task, Duration within) {
        return read(Sql.of(
                                "task = ? AND state <> 'DONE' AND (updated > UTC_TIMESTAMP(6) - INTERVAL ? SECOND OR state IN ",
                                JSON.writeValueAsString(task),
                                within.toSeconds())
                        .tuple(states(false))
                        .append(") ORDER BY id DESC LIMIT 1"))
                .stream()
                .findFirst();
    }

    /** Returns whether it was in one of those states. */
    boolean pass(long id, Job.State to, String message, Job.State... from) {
        Sql update = Sql.of(
                "UPDATE tiered_job SET state = ?, message = LEFT(?, ?), seconds_left = NULL, updated = UTC_TIMESTAMP(6)"
                        + " WHERE id = ? AND state IN ",
                to.name(),
                message,
                MAX_MESSAGE,
                id);
        return pool.execute(update.tuple(Arrays.stream(from).map(Enum::name).toList())) == 1;
    }

    boolean isUntouchedFor(long id, Duration time) {
        return !read(Sql.of("id = ? AND updated < UTC_TIMESTAMP(6) - INTERVAL ? SECOND", id, time.toSeconds()))
                .isEmpty();
    }

    void replan(long id, Plan plan) {
        pool.execute(Sql.of("UPDATE tiered_job SET plan = ? WHERE id = ?", JSON.writeValueAsString(plan), id));
    }

    void throttle(long id, int rowsPerSecond) {
        pool.execute(Sql.of("UPDATE tiered_job SET rows_per_second = ? WHERE id = ?", rowsPerSecond, id));
    }

    Job report(long id, long rowsDone, @Nullable Long secondsLeft, String message) {
        pool.execute(Sql.of(
                "UPDATE tiered_job SET rows_done = ?, seconds_left = ?, message = LEFT(?, ?), updated = UTC_TIMESTAMP(6)"
                        + " WHERE id = ? AND state = 'RUNNING'",
                rowsDone,
                secondsLeft,
                message,
                MAX_MESSAGE,
                id));
        return find(id).orElseThrow();
    }

    String memo(long id) {
        return pool.query(Sql.of("SELECT memo FROM tiered_job WHERE id = ?", id), row -> row.getString(1))
                .get(0);
    }

    void remember(long id, String memo) {
        pool.execute(Sql.of("UPDATE tiered_job SET memo = ? WHERE id = ?", memo, id));
    }

    private static List<String> states(boolean ended) {
        return Arrays.stream(Job.State.values())
                .filter(state -> state.hasEnded() == ended)
                .map(Enum::name)
                .toList();
    }

    private List<Job> read(Sql condition) {
        Sql select = Sql.of(
                "SELECT id, task, plan, state, rows_per_second, rows_done, seconds_left, message, created, updated"
                        + " FROM tiered_job WHERE ");
        return pool.query(select.append(condition), row -> {
            Plan plan = JSON.readValue(row.getString(3), Plan.class);
            Job.State state = Job.State.valueOf(row.getString(4));
            Long secondsLeft = row.getObject(7, Long.class);
            return new Job(
                    row.getLong(1),
                    JSON.readValue(row.getString(2), Task.class),
                    plan,
                    state,
                    row.getInt(5),
                    state == Job.State.DONE ? plan.rows() : row.getLong(6),
                    secondsLeft == null ? null : Duration.ofSeconds(secondsLeft),
                    row.getString(8),
                    row.getObject(9, LocalDateTime.class).toInstant(ZoneOffset.UTC),
                    row.getObject(10, LocalDateTime.class).toInstant(ZoneOffset.UTC));
        });
    }
}
