package io.tieredstore.databus;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.binlog.BinlogEvent;
import io.tieredstore.binlog.BinlogFollower;
import io.tieredstore.binlog.BinlogHandler;
import io.tieredstore.binlog.Capture;
import io.tieredstore.binlog.Primary;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.DdlMode;
import io.tieredstore.id.IdLayout;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.Storage;
import io.tieredstore.sql.DatabaseSettings;
import io.tieredstore.sql.Databases;
import io.tieredstore.support.Closer;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TestDatabase;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** A follower goes on exactly where another stopped. */
class ResumptionTest {

    private static final ColumnDefinition ID = new ColumnDefinition("id", "BIGINT", Storage.INTEGER, null);
    private static final ColumnDefinition AT = new ColumnDefinition("at", "DATETIME(6)", Storage.DATETIME, null);

    @AutoClose
    private final Closer closer = new Closer();

    private final TestDatabase database = Servers.database();
    private final JdbcTemplate sql = database.sql();
    private final Catalog catalog = new Catalog(
            closer.add(new Databases(List.of(new DatabaseSettings("default", database.url(), "root", "", 2)))),
            IdLayout.DEFAULT,
            DdlMode.AUTO);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void checkpoint_afterEachEvent_givesTheNextOne(boolean compressed) {
        if (compressed) {
            Servers.required("MYSQLD");
        }
        sql.execute("CREATE TABLE item_0000 (id BIGINT PRIMARY KEY, at DATETIME(6), padding TEXT)");
        String checkpoint = checkpointNow();
        database.inOneSession(session -> Stream.of(
                        compressed ? "SET binlog_transaction_compression = ON" : "DO 0",
                        "BEGIN",
                        "INSERT INTO item_0000 VALUES (1, '2020-01-01 00:00:00.123456', REPEAT('x', 999)), (2, NULL, '')",
                        "INSERT INTO item_0000 VALUES (3, NULL, '')",
                        "COMMIT",
                        "ALTER TABLE item_0000 MODIFY at DATETIME(3)",
                        "INSERT INTO item_0000 VALUES (4, '2020-01-01 00:00:00.123', '')")
                .forEach(session::execute));

        var seen = new CopyOnWriteArrayList<String>();
        for (int i = 0; i < 5; i++) {
            checkpoint = takeOne(checkpoint, seen);
        }

        assertThat(seen)
                .containsExactly(
                        "1 2020-01-01T00:00:00.123456", "2 null", "3 null", "Ddl", "4 2020-01-01T00:00:00.123");
        assertThat(checkpoint).matches("1( \\p{XDigit}+){3}( \\d+){3} \\S* \\S* binlog\\.\\d+");
    }

    private String checkpointNow() {
        try (BinlogFollower follower = follower("", events -> true)) {
            follower.startHereIfNew();
            return follower.checkpoint();
        }
    }

    private String takeOne(String checkpoint, List<String> seen) {
        int before = seen.size();
        BinlogFollower follower =
                follower(checkpoint, events -> seen.size() == before && seen.add(describe(events.get(0))));
        try (follower) {
            follower.tick();
            eventually().until(() -> seen.size() > before);
        }
        return follower.checkpoint();
    }

    private static String describe(BinlogEvent event) {
        return event instanceof BinlogEvent.Row row
                ? row.after().get(ID) + " " + row.after().get(AT)
                : event.getClass().getSimpleName();
    }

    private BinlogFollower follower(String checkpoint, BinlogHandler handler) {
        return new BinlogFollower(
                "The test",
                Primary.of(catalog.databases().all()).get(0),
                new Capture("item", Duration.ZERO, 1),
                catalog,
                checkpoint,
                handler);
    }
}
