package io.tieredstore.ops.job;

import io.tieredstore.catalog.AuditTrail;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.Leases;
import io.tieredstore.ops.Job;
import io.tieredstore.ops.Task;
import io.tieredstore.support.Alarm;
import io.tieredstore.support.Chore;
import io.tieredstore.support.TieredConfigurationException;
import io.tieredstore.support.Waits;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.RecoverableDataAccessException;
import org.springframework.dao.TransientDataAccessException;

/** Runs the jobs one after another, on whichever instance has the lease. Call it now and then, from one thread. */
public final class JobRunner implements Runnable {

    private static final Logger LOG = LoggerFactory.getLogger(JobRunner.class);
    private static final String LEASE = "jobs";
    private static final Duration LEASE_TIME = Duration.ofSeconds(4);
    private static final Duration REPORT_EVERY = Duration.ofMillis(500);
    private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);

    private static final Duration ORPHANED_AFTER = Duration.ofSeconds(5);
    private static final String ORPHANED =
            "No running instance can do this job, and later ones wait for it. Cancel it, or start an instance"
                    + " that has the entity, tiered.ddl=auto, the Databus and, for a backup or a restore, its folder.";

    private final JobTable table;
    private final Leases leases;
    private final AuditTrail audit;
    private final Function<Task, Work> works;
    private final Alarm again;

    /** {@code again} rings after each job, since another may wait behind it. */
    public JobRunner(Catalog catalog, Function<Task, Work> works, Alarm again) {
        this.table = new JobTable(catalog);
        this.leases = new Leases(catalog);
        this.audit = new AuditTrail(catalog);
        this.works = works;
        this.again = again;
    }

    @Override
    public void run() {
        if (next().isEmpty() || leases.acquire(LEASE, LEASE_TIME).isEmpty()) {
            return;
        }
        try {
            // Again, because the holder before may have ended it meanwhile.
            next().ifPresent(this::carryOut);
            again.ring();
        } finally {
            // A shutdown hands over at once, and the interruption would keep it from that.
            boolean interrupted = Thread.interrupted();
            leases.release(LEASE, "");
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private Optional<Job> next() {
        Optional<Job> next = table.next();
        if (next.isPresent() && !works.apply(next.get().task()).canRunHere()) {
            noteIfOrphaned(next.get());
            return Optional.empty();
        }
        return next;
    }

    // Later jobs still wait, since their order may matter, but they must not wait for ever and in silence.
    private void noteIfOrphaned(Job job) {
        if (job.message().equals(ORPHANED) && job.state() != Job.State.CANCELLING) {
            return;
        }
        if (table.isUntouchedFor(job.id(), ORPHANED_AFTER)
                && leases.find(LEASE).filter(Leases.Lease::held).isEmpty()) {
            if (table.pass(
                    job.id(), Job.State.CANCELLED, "No instance could clear up after it.", Job.State.CANCELLING)) {
                audit.note(AuditTrail.AUTOMATIC, "Job " + job.id() + " is CANCELLED, without clearing up");
            } else {
                table.pass(job.id(), job.state(), ORPHANED, job.state());
            }
        }
    }

    private void carryOut(Job job) {
        Work work = works.apply(job.task());
        var run = new Run(table, job, () -> leases.renew(LEASE, LEASE_TIME, ""));
        Chore reports = Chore.every(REPORT_EVERY, "job-progress", run::report);
        try (reports) {
            if (job.state() == Job.State.RUNNING) {
                audit.note(AuditTrail.AUTOMATIC, "Resumed job " + job.id());
            }
            String outcome = runToTheEnd(job, work, run);
            end(run, work, Job.State.DONE, outcome);
        } catch (RuntimeException | OutOfMemoryError e) {
            if (run.isLost()) {
                LOG.info("Job {} is left to another instance", job.id());
            } else if (run.isCancelled()) {
                end(run, work, Job.State.CANCELLED, "What it had finished stands.");
            } else {
                LOG.warn("Job {} has failed", job.id(), e);
                end(run, work, Job.State.FAILED, Objects.toString(e.getMessage(), e.toString()));
            }
        }
    }

    private String runToTheEnd(Job job, Work work, Run run) {
        boolean begun = job.state() != Job.State.QUEUED;
        while (true) {
            try {
                if (work.isPastCancelling(run)) {
                    run.ignoreCancelling();
                }
                run.pause(Duration.ZERO);
                if (!begun) {
                    // Things may have changed while it waited.
                    work.plan();
                    begun = table.pass(job.id(), Job.State.RUNNING, "", Job.State.QUEUED);
                }
                if (begun) {
                    return work.run(run);
                }
                run.lose();
            } catch (TransientDataAccessException
                    | RecoverableDataAccessException
                    | DataAccessResourceFailureException e) {
                LOG.debug("Job {} tries again", job.id(), e);
                run.say("Waits and tries again: " + e.getMessage());
                Waits.pause(RETRY_PAUSE);
            }
        }
    }

    private void end(Run run, Work work, Job.State state, String message) {
        String more = "";
        try {
            run.confirm();
            work.tidy(run);
        } catch (Run.Stopped e) {
            return;
        } catch (DataAccessException | UncheckedIOException | TieredConfigurationException e) {
            more = " It could not clear up: " + e.getMessage();
        }
        if (table.pass(run.id(), state, message + more, Job.State.QUEUED, Job.State.RUNNING, Job.State.CANCELLING)) {
            audit.note(AuditTrail.AUTOMATIC, "Job " + run.id() + " is " + state + ". " + message + more);
        }
    }
}
