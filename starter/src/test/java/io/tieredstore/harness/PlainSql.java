package io.tieredstore.harness;

import com.zaxxer.hikari.HikariDataSource;
import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.harness.Operation.Kind;
import io.tieredstore.harness.Operation.Outcome;
import io.tieredstore.id.IdLayout;
import io.tieredstore.routing.Routing;
import io.tieredstore.routing.TableName;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.springframework.jdbc.core.JdbcTemplate;

/** One thread's writes behind the library's back, to tables that are where it first put them. */
final class PlainSql implements AutoCloseable {
    private static final Duration PREPARED_FOR = Duration.ofMillis(60);

    private final Rows rows;
    private final List<HikariDataSource> databases;

    PlainSql(Rows rows, List<String> urls) {
        this.rows = rows;
        this.databases = urls.stream().map(PlainSql::oneConnection).toList();
    }

    private static HikariDataSource oneConnection(String url) {
        var source = new HikariDataSource();
        source.setJdbcUrl(url);
        source.setUsername(Topology.USERNAME);
        source.setMaximumPoolSize(1);
        source.setConnectionTimeout(1000);
        return source;
    }

    /** Which database has the row of a post or a note. */
    int databaseOf(Subject subject, int key) {
        return subject == Subject.POST ? 0 : Routing.shardOf(rows.id(subject, key), Entities.SHARDS);
    }

    /** Raises a post or a note by one. With {@code xa} the change is in the binlog well before it can be read. */
    void raise(Subject subject, int key, boolean xa, Recorder recorder) {
        long id = rows.id(subject, key);
        ShardPeriod period = Rows.isMonthly(subject) ? ShardPeriod.MONTH : ShardPeriod.NONE;
        var table = new TableName(
                subject.name().toLowerCase(Locale.ROOT),
                Routing.shardOf(id, Entities.SHARDS),
                Routing.periodOf(id, period, IdLayout.DEFAULT));
        var sql = new JdbcTemplate(databases.get(databaseOf(subject, key)));
        long next = 1 + sql.queryForObject("SELECT version FROM " + table + " WHERE id = " + id, Long.class);
        String update = "UPDATE %s SET version = %d, text = '%s'%s WHERE id = %d AND version = %d"
                .formatted(
                        table,
                        next,
                        Rows.text(key, next),
                        subject == Subject.POST ? ", author = " + Rows.author(key, next) : "",
                        id,
                        next - 1);
        Recorder.Call call = recorder.begin(Kind.SQL_WRITE, subject, key, next);
        Outcome outcome = Outcome.UNKNOWN;
        try {
            outcome = (xa ? inTwoPhases(sql, update) : sql.update(update)) == 1 ? Outcome.DONE : Outcome.REFUSED;
        } finally {
            call.end(outcome);
        }
    }

    private static int inTwoPhases(JdbcTemplate sql, String update) {
        String name = " '" + UUID.randomUUID() + "'";
        sql.execute("XA START" + name);
        int changed = sql.update(update);
        sql.execute("XA END" + name);
        sql.execute("XA PREPARE" + name);
        Waits.pause(PREPARED_FOR);
        sql.execute("XA COMMIT" + name);
        return changed;
    }

    @Override
    public void close() {
        databases.forEach(HikariDataSource::close);
    }
}
