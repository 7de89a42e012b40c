package io.tieredstore.databus;

import static java.util.stream.Collectors.groupingBy;

import io.debezium.config.Configuration;
import io.debezium.relational.TableId;
import io.debezium.relational.Tables;
import io.debezium.relational.ddl.DdlParser;
import io.debezium.relational.history.HistoryRecordComparator;
import io.debezium.relational.history.SchemaHistory;
import io.debezium.relational.history.SchemaHistoryListener;
import io.debezium.relational.history.TableChanges;
import io.tieredstore.routing.TableName;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Sql;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import tools.jackson.databind.json.JsonMapper;

/**
 * Gives Debezium the tables as they are now, in place of a stored history that could be lost.
 *
 * <p>Thousands of tables have a handful of shapes, so one of each is parsed and the others are copies. If a shape has
 * changed since the position, Debezium stops at the first row that does not fit, and the leader treats that as a gap.
 * Public only because Debezium creates it by name.
 */
public final class CurrentSchema implements SchemaHistory {

    static final String PROPERTY = CONFIGURATION_FIELD_PREFIX_STRING + "tiered.shapes";

    record Shape(String schema, String createFirst, List<String> tables) {}

    private List<Shape> shapes = List.of();

    /** The value for {@link #PROPERTY}. */
    static String describe(Primary primary, Pattern captured) {
        var shapes = new ArrayList<Shape>();
        for (Database database : primary.databases()) {
            var columns = new TreeMap<String, StringBuilder>();
            database.work()
                    .query(
                            Sql.of(
                                    "SELECT table_name, CONCAT_WS(' ', column_name, column_type, character_set_name, is_nullable)"
                                            + " FROM information_schema.columns WHERE table_schema = DATABASE() ORDER BY ordinal_position"),
                            row -> columns.computeIfAbsent(row.getString(1), t -> new StringBuilder())
                                    .append(row.getString(2))
                                    .append(','));
            columns.keySet().stream()
                    .filter(captured.asMatchPredicate())
                    .collect(groupingBy(table ->
                            TableName.parse(table).map(TableName::family).orElse(table) + columns.get(table)))
                    .values()
                    .forEach(tables -> shapes.add(
                            new Shape(database.location().schema(), showCreate(database, tables.get(0)), tables)));
        }
        return JsonMapper.shared().writeValueAsString(shapes);
    }

    private static String showCreate(Database database, String table) {
        return database.work()
                .query(Sql.of("SHOW CREATE TABLE " + Sql.quote(table)), row -> row.getString(2))
                .get(0);
    }

    @Override
    public void configure(
            Configuration config,
            HistoryRecordComparator comparator,
            SchemaHistoryListener listener,
            boolean catalogFirst) {
        shapes = List.of(JsonMapper.shared().readValue(config.getString(PROPERTY), Shape[].class));
    }

    @Override
    @SuppressWarnings("deprecation") // Deprecated, yet the one that Debezium calls.
    public void recover(Map<Map<String, ?>, Map<String, ?>> offsets, Tables tables, DdlParser parser) {
        for (Shape shape : shapes) {
            parser.setCurrentSchema(shape.schema());
            parser.parse(shape.createFirst(), tables);
            var first = tables.forTable(
                    new TableId(shape.schema(), null, shape.tables().get(0)));
            if (first != null) {
                shape.tables()
                        .forEach(name -> tables.overwriteTable(first.edit()
                                .tableId(new TableId(shape.schema(), null, name))
                                .create()));
            }
        }
    }

    @Override
    public boolean exists() {
        return true;
    }

    @Override
    public boolean storageExists() {
        return true;
    }

    @Override
    public void record(Map<String, ?> source, Map<String, ?> position, String database, String ddl) {}

    @Override
    public void record(
            Map<String, ?> source,
            Map<String, ?> position,
            String database,
            String schema,
            String ddl,
            TableChanges changes,
            Instant time) {}

    @Override
    public void initializeStorage() {}

    @Override
    public void start() {}

    @Override
    public void stop() {}
}
