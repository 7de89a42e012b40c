package io.tieredstore.binlog;

import static java.util.stream.Collectors.groupingBy;

import io.tieredstore.catalog.ScratchNames;
import io.tieredstore.catalog.TableFacts;
import io.tieredstore.routing.TableName;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/**
 * The tables at one position of a binlog, which a reader needs to make sense of rows: how they were at an earlier moment,
 * and the DDL since. Thousands of tables have a handful of shapes, so each shape's definition is kept once.
 *
 * @param adopters the families whose adopted tables are being read at that position
 */
record TableShapes(List<Shape> shapes, List<Statement> since, Set<String> adopters) {

    record Shape(String schema, String createFirst, List<String> tables) {}

    record Statement(String schema, String ddl) {}

    static TableShapes current(Primary primary, Capture capture) {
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
                    .filter(Pattern.compile(capture.tables(database) + "|" + ScratchNames.ANY)
                            .asMatchPredicate())
                    .collect(groupingBy(table ->
                            TableName.parse(table).map(TableName::family).orElse(table) + columns.get(table)))
                    .values()
                    .forEach(tables -> shapes.add(
                            new Shape(database.location().schema(), showCreate(database, tables.get(0)), tables)));
        }
        return new TableShapes(
                shapes, List.of(), new TreeSet<>(capture.adopted().keySet()));
    }

    /** With these newly adopted tables as they are now. */
    TableShapes adopting(Map<String, Table> tables) {
        var statements = new ArrayList<>(since);
        for (Table table : TableFacts.existing(tables.values())) {
            String schema = table.database().location().schema();
            statements.add(new Statement(schema, "DROP TABLE IF EXISTS " + table.quoted()));
            statements.add(new Statement(schema, showCreate(table.database(), table.name())));
        }
        var all = new TreeSet<>(adopters);
        all.addAll(tables.keySet());
        return new TableShapes(shapes, statements, all);
    }

    private static String showCreate(Database database, String table) {
        return database.work()
                .query(Sql.of("SHOW CREATE TABLE " + Sql.quote(table)), row -> row.getString(2))
                .get(0);
    }

    TableShapes after(List<BinlogEvent> events) {
        var more = new ArrayList<Statement>();
        for (BinlogEvent event : events) {
            if (event instanceof BinlogEvent.Ddl ddl) {
                more.add(new Statement(ddl.database().location().schema(), ddl.text()));
            }
        }
        return more.isEmpty()
                ? this
                : new TableShapes(
                        shapes, Stream.concat(since.stream(), more.stream()).toList(), adopters);
    }

    String toJson() {
        return JsonMapper.shared().writeValueAsString(this);
    }

    static TableShapes fromJson(String json) {
        return JsonMapper.shared().readValue(json, TableShapes.class);
    }
}
