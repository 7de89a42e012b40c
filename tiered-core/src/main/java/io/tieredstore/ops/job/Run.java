package io.tieredstore.ops.job;

import io.tieredstore.ops.Job;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** One instance's time with one job: its progress, its throttle, and the word to stop. */
public final class Run {

    /** The job is cancelled, or is no longer this instance's. */
    static final class Stopped extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private static final Duration SLICE = Duration.ofMillis(100);

    private final JobTable jobs;
    private final Job job;
    private final BooleanSupplier renewLease;
    private volatile long startedAt = System.nanoTime();
    private final DoubleAdder done = new DoubleAdder();
    private long paidUntil = startedAt;
    private volatile int rowsPerSecond;
    private volatile String message;
    private volatile boolean cancelled;
    private volatile boolean lost;
    private volatile long doneBefore;
    private boolean pastCancelling;

    Run(JobTable jobs, Job job, BooleanSupplier renewLease) {
        this.renewLease = renewLease;
        this.doneBefore = job.rowsDone();
        this.jobs = jobs;
        this.job = job;
        this.rowsPerSecond = job.rowsPerSecond();
        this.message = job.message();
        this.cancelled = job.state() == Job.State.CANCELLING;
    }

    public long id() {
        return job.id();
    }

    public void say(String doing) {
        message = doing;
    }

    /**
     * Counts rows, and waits as long as the throttle asks. The job may stop here.
     *
     * @param passes how often the work goes through each row in all
     */
    public void advance(long rows, int passes) {
        done.add((double) rows / passes);
        long now = System.nanoTime();
        // Time that went unused is not saved up for a burst.
        long earliest = now - TimeUnit.SECONDS.toNanos(1) / 4;
        paidUntil = (paidUntil - earliest > 0 ? paidUntil : earliest) + TimeUnit.SECONDS.toNanos(rows) / rowsPerSecond;
        int pace = rowsPerSecond;
        do {
            pause(Duration.ofNanos(Math.max(0, Math.min(SLICE.toNanos(), paidUntil - System.nanoTime()))));
        } while (paidUntil - System.nanoTime() > 0 && pace == rowsPerSecond);
        if (pace != rowsPerSecond) {
            paidUntil = System.nanoTime();
        }
    }

    /** The job may stop here. */
    public void pause(Duration time) {
        LockSupport.parkNanos(time.toNanos());
        if (isCancelled() || isLost()) {
            throw new Stopped();
        }
    }

    /** Starts counting anew, because work that was counted is to be done again. */
    public void rowsLeft(long rows) {
        doneBefore = Math.max(0, job.plan().rows() - rows);
        done.reset();
        startedAt = System.nanoTime();
    }

    /** Stops unless the job is still this instance's, which may have been paused. Call it before what cannot be undone. */
    public void confirm() {
        if (!keepsLease() || isLost()) {
            throw new Stopped();
        }
    }

    private boolean keepsLease() {
        boolean renewed = renewLease.getAsBoolean();
        if (!renewed) {
            lose();
        }
        return renewed;
    }

    /** What an earlier run of this job has remembered, or empty. */
    public String memo() {
        return jobs.memo(job.id());
    }

    public void remember(String memo) {
        confirm();
        jobs.remember(job.id(), memo);
    }

    boolean isCancelled() {
        return cancelled && !pastCancelling;
    }

    void ignoreCancelling() {
        pastCancelling = true;
    }

    boolean isLost() {
        return lost || Thread.currentThread().isInterrupted();
    }

    void lose() {
        lost = true;
    }

    /** Stores the progress, and learns what has been asked of the job meanwhile. */
    void report() {
        if (!keepsLease()) {
            return;
        }
        double rows = done.sum();
        long total = job.plan().rows();
        long soFar = Math.min(total, doneBefore + (long) rows);
        double seconds = (System.nanoTime() - startedAt) / 1e9;
        Job now = jobs.report(
                job.id(),
                soFar,
                rows == 0 ? null : Long.valueOf((long) Math.ceil((total - soFar) * seconds / rows)),
                message);
        rowsPerSecond = now.rowsPerSecond();
        cancelled = now.state() == Job.State.CANCELLING;
    }
}
