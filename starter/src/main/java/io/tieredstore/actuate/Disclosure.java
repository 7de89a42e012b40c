package io.tieredstore.actuate;

import io.tieredstore.catalog.AuditTrail;
import io.tieredstore.listener.Change;
import io.tieredstore.listener.ParkedChange;
import io.tieredstore.monitor.Secrets;
import io.tieredstore.ops.Job;
import io.tieredstore.ops.Location;
import io.tieredstore.ops.Plan;
import io.tieredstore.ops.Task;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns results into what may leave the application: never a password, and the values of rows only if that is allowed. */
record Disclosure(boolean showValues) {

    record JobView(
            String id,
            Task task,
            Plan plan,
            Job.State state,
            int rowsPerSecond,
            long rowsDone,
            @Nullable Long secondsLeft,
            String message,
            Instant created,
            Instant updated) {}

    record ParkedView(Change.Kind kind, @Nullable String id, Instant time, String error) {}

    record LocationView(
            String entity,
            String id,
            int period,
            @Nullable String database,
            @Nullable String table,
            boolean stored,
            @Nullable Map<String, @Nullable String> row,
            Map<String, ?> caches) {}

    // Where the library passes on what MySQL said, MySQL quotes any value that it means.
    private static final Pattern QUOTED_BY_MYSQL = Pattern.compile("(?s)((?:A statement;|SQLException)[^']*+)'.*");
    private static final Pattern EXCEPTION_TYPE = Pattern.compile("(?:[\\w$]++\\.)*+[\\w$]*(?:Exception|Error)\\b");

    String message(String text) {
        return Secrets.hide(showValues ? text : QUOTED_BY_MYSQL.matcher(text).replaceFirst("$1…"));
    }

    JobView of(Job job) {
        return new JobView(
                Long.toString(job.id()),
                job.task(),
                job.plan(),
                job.state(),
                job.rowsPerSecond(),
                job.rowsDone(),
                job.timeLeft() == null ? null : job.timeLeft().toSeconds(),
                message(job.message()),
                job.created(),
                job.updated());
    }

    AuditTrail.Entry of(AuditTrail.Entry entry) {
        return new AuditTrail.Entry(entry.at(), entry.actor(), message(entry.action()));
    }

    /** A listener's exception can say anything, so only its type is shown. */
    ParkedView of(ParkedChange change) {
        Matcher type = EXCEPTION_TYPE.matcher(change.error());
        return new ParkedView(
                change.kind(),
                Objects.toString(change.key(), null),
                change.time(),
                showValues ? Secrets.hide(change.error()) : type.lookingAt() ? type.group() : "(hidden)");
    }

    LocationView of(Location location) {
        return new LocationView(
                location.entity(),
                location.id(),
                location.period(),
                location.database(),
                location.table(),
                location.row() != null,
                showValues ? location.row() : null,
                location.caches());
    }
}
