package io.tieredstore.ops.job;

import io.tieredstore.catalog.AuditTrail;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.ops.Job;
import io.tieredstore.ops.Plan;
import io.tieredstore.ops.Task;
import io.tieredstore.support.Alarm;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.util.Assert;

/** What can be asked of jobs, on any instance. Each request goes into the audit trail. */
public final class Jobs {

    /** Slow enough for a server that is also in use. */
    public static final int DEFAULT_ROWS_PER_SECOND = 10_000;

    private static final int ENDED_LISTED = 50;

    private final JobTable table;
    private final AuditTrail audit;
    private final Function<Task, Work> works;
    private final Alarm runner;

    /** {@code runner} rings when there may be work for this instance's {@link JobRunner}. */
    public Jobs(Catalog catalog, Function<Task, Work> works, Alarm runner) {
        this.runner = runner;
        this.table = new JobTable(catalog);
        this.audit = new AuditTrail(catalog);
        this.works = works;
    }

    public Plan plan(Task task) {
        Assert.notNull(task, "The task must not be null");
        return works.apply(task).plan();
    }

    public Job start(Task task, int rowsPerSecond, String actor) {
        checkPace(rowsPerSecond);
        Plan plan = plan(task);
        long id = table.add(task, plan, plan.needsApproval() ? Job.State.PROPOSED : Job.State.QUEUED, rowsPerSecond);
        audit.note(actor, (plan.needsApproval() ? "Proposed" : "Started") + " job " + id + ": " + plan.summary());
        Job job = get(id);
        runner.ring();
        return job;
    }

    /** Starts it, unless it is open already, or has failed or been cancelled within the time. */
    public Job startOnce(Task task, Duration within) {
        return table.like(task, within).orElseGet(() -> start(task, DEFAULT_ROWS_PER_SECOND, AuditTrail.AUTOMATIC));
    }

    public Job get(long id) {
        return table.find(id)
                .orElseThrow(
                        () -> new InvalidDataAccessApiUsageException("There is no job " + id + ". jobs() lists them."));
    }

    public List<Job> latest() {
        return table.latest(ENDED_LISTED);
    }

    public Job approve(long id, String actor) {
        if (get(id).state() == Job.State.PROPOSED) {
            table.replan(id, plan(get(id).task()));
        }
        return noted(
                table.pass(id, Job.State.QUEUED, "", Job.State.PROPOSED), id, actor, "Approved", "wait for approval");
    }

    public Job cancel(long id, String actor) {
        boolean open = table.pass(id, Job.State.CANCELLED, "", Job.State.PROPOSED, Job.State.QUEUED)
                || table.pass(id, Job.State.CANCELLING, "", Job.State.RUNNING, Job.State.CANCELLING);
        return noted(open, id, actor, "Cancelled", "run or wait");
    }

    public Job throttle(long id, int rowsPerSecond, String actor) {
        checkPace(rowsPerSecond);
        boolean open = !get(id).state().hasEnded();
        if (open) {
            table.throttle(id, rowsPerSecond);
        }
        return noted(open, id, actor, "Set " + rowsPerSecond + " rows a second for", "run or wait");
    }

    private Job noted(boolean done, long id, String actor, String action, String needed) {
        Job job = get(id);
        if (!done) {
            throw new InvalidDataAccessApiUsageException(
                    "Job " + id + " is " + job.state() + ", and that is only for jobs that " + needed + ".");
        }
        audit.note(actor, action + " job " + id);
        runner.ring();
        return job;
    }

    private static void checkPace(int rowsPerSecond) {
        if (rowsPerSecond < 1) {
            throw new InvalidDataAccessApiUsageException(
                    "The pace is " + rowsPerSecond + " rows a second. Use 1 or more.");
        }
    }
}
