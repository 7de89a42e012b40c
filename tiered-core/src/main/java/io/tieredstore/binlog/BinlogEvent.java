package io.tieredstore.binlog;

import io.tieredstore.catalog.ScratchNames;
import io.tieredstore.routing.TableName;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Table;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** What Debezium saw, as far as the library cares. */
public sealed interface BinlogEvent {

    /** The same only for rows of one transaction. Debezium's offset names the place where that starts. */
    record Transaction(@Nullable Object file, @Nullable Object position, String gtid) {}

    /**
     * An insert has no {@code before}, and a delete no {@code after}.
     *
     * @param standsForTransaction whether its key is sure to find it. Debezium can misread that of an adopted table.
     */
    record Row(
            Table table,
            @Nullable RowImage before,
            @Nullable RowImage after,
            Instant time,
            Transaction transaction,
            boolean standsForTransaction)
            implements BinlogEvent {

        /** About how much heap it takes. */
        public long bytes() {
            return (before == null ? 0 : before.bytes()) + (after == null ? 0 : after.bytes());
        }

        public boolean isHeartbeat() {
            return table.name().equals(Capture.HEARTBEAT_TABLE);
        }

        public Stream<RowImage> images() {
            return before == null || after == null
                    ? Stream.ofNullable(before == null ? after : before)
                    : Stream.of(before, after);
        }
    }

    /** What came before is unknown: it was {@code lost}, or this is the first start. */
    record Gap(boolean lost) implements BinlogEvent {}

    /** DDL or a TRUNCATE, which may have changed any row of the tables that it names. */
    record Ddl(Database database, String text, Capture capture) implements BinlogEvent {

        private static final String CREATION = "(?is)CREATE TABLE IF NOT EXISTS `\\w+` \\((?!.*\\bSELECT\\b).*";

        // What the library itself runs without changing a row that anyone has read.
        private static final Pattern HARMLESS = Pattern.compile(CREATION
                + "|ALTER TABLE `\\w+`( ADD COLUMN `[^`]+` \\w+(\\([\\d,]+\\))?( DEFAULT \\d)?,?)++;?"
                + "|ALTER TABLE `\\w+` RENAME TO `" + ScratchNames.MOVED + "\\w+`;?"
                + "|RENAME TABLE( `\\w+` TO `" + ScratchNames.MOVED + "\\w+`,?)++;?"
                + "|RENAME TABLE( `" + ScratchNames.COPY + "\\w+` TO `\\w+`,?)++;?");

        private static final Pattern WORD = Pattern.compile("\\w+");

        /** The families whose rows may have changed without row events. */
        public Stream<String> families() {
            if (HARMLESS.matcher(text).matches()) {
                return Stream.empty();
            }
            return Stream.concat(
                    words().flatMap(word -> TableName.parse(word).stream()).map(TableName::family),
                    capture.adopted().entrySet().stream()
                            .filter(adopted -> mayConcern(adopted.getValue()))
                            .map(Map.Entry::getKey));
        }

        /** Whether it may have changed this table in any way. */
        public boolean mayConcern(Table table) {
            return table.database().equals(database)
                    && !text.matches(CREATION)
                    && words().anyMatch(table.name()::equalsIgnoreCase);
        }

        private Stream<String> words() {
            return WORD.matcher(text.toLowerCase(Locale.ROOT)).results().map(word -> word.group());
        }
    }

    /** The transaction of a record that is an event, or empty without GTIDs. */
    static String gtidOf(SourceRecord record) {
        return Objects.toString(((Struct) record.value()).getStruct("source").getString("gtid"), "");
    }

    static Optional<BinlogEvent> of(SourceRecord record, Primary primary, Capture capture) {
        if (!(record.value() instanceof Struct value) || value.schema().field("source") == null) {
            return Optional.empty();
        }
        Struct source = value.getStruct("source");
        return primary.withSchema(Objects.toString(source.getString("db"), "")).map(database -> {
            if (value.schema().field("ddl") != null) {
                return new Ddl(database, Objects.toString(value.getString("ddl"), ""), capture);
            }
            String table = source.getString("table");
            return value.getString("op").equals("t")
                    ? new Ddl(database, "TRUNCATE " + table, capture)
                    : new Row(
                            new Table(database, table),
                            RowImage.of(value.getStruct("before")),
                            RowImage.of(value.getStruct("after")),
                            Instant.ofEpochMilli(source.getInt64("ts_ms")),
                            new Transaction(
                                    record.sourceOffset().get("file"),
                                    record.sourceOffset().get("pos"),
                                    gtidOf(record)),
                            !capture.adopted().containsValue(new Table(database, table)));
        });
    }
}
