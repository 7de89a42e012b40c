package io.tieredstore.binlog;

import io.debezium.config.Configuration;
import io.debezium.relational.TableId;
import io.debezium.relational.Tables;
import io.debezium.relational.ddl.DdlParser;
import io.debezium.relational.history.HistoryRecordComparator;
import io.debezium.relational.history.SchemaHistory;
import io.debezium.relational.history.SchemaHistoryListener;
import io.debezium.relational.history.TableChanges;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hands Debezium the {@link TableShapes} at its start position. One table of each shape is parsed and the others are
 * copies, so a start takes about as long with thousands. Public only because Debezium creates it by name.
 */
public final class StartSchema implements SchemaHistory {

    static final String PROPERTY = CONFIGURATION_FIELD_PREFIX_STRING + "tiered.shapes";

    private static final Logger LOG = LoggerFactory.getLogger(StartSchema.class);

    private TableShapes start = new TableShapes(List.of(), List.of(), Set.of());

    @Override
    public void configure(
            Configuration config,
            HistoryRecordComparator comparator,
            SchemaHistoryListener listener,
            boolean catalogFirst) {
        start = TableShapes.fromJson(config.getString(PROPERTY));
    }

    @Override
    @SuppressWarnings("deprecation") // Deprecated, yet the one that Debezium calls.
    public void recover(Map<Map<String, ?>, Map<String, ?>> offsets, Tables tables, DdlParser parser) {
        for (TableShapes.Shape shape : start.shapes()) {
            parse(shape.schema(), shape.createFirst(), tables, parser);
            var first = tables.forTable(
                    new TableId(shape.schema(), null, shape.tables().get(0)));
            if (first != null) {
                shape.tables()
                        .forEach(name -> tables.overwriteTable(first.edit()
                                .tableId(new TableId(shape.schema(), null, name))
                                .create()));
            }
        }
        start.since().forEach(statement -> parse(statement.schema(), statement.ddl(), tables, parser));
    }

    private static void parse(String schema, String ddl, Tables tables, DdlParser parser) {
        try {
            parser.setCurrentSchema(schema);
            parser.parse(ddl, tables);
        } catch (RuntimeException e) {
            LOG.debug("Skipped, as it was when it was first read: {}", ddl, e);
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

    // Debezium would record DDL when it reads it. The follower does when the rows before it have been handled.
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
