package io.tieredstore.stream;

import static java.util.Objects.requireNonNull;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.hbase.HBaseConnection;
import io.tieredstore.hbase.HBaseTable;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.GroupCommit;
import io.tieredstore.sql.Pool;
import io.tieredstore.support.Tier;
import io.tieredstore.support.TieredConfigurationException;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.TransientDataAccessResourceException;

/**
 * Sends each call to the store that the catalog names, and moves a stream from MySQL to HBase.
 *
 * <p>A move first marks the stream as moving, then copies MySQL, then marks it as in HBase. A writer asks for the mark
 * after its commit in MySQL. If there is none, the copy has not begun and will find the messages; otherwise the writer
 * stores them in HBase too before it returns. A reader asks before it reads. So no instance has to be told, and no
 * pause or clock matters. A stream never leaves HBase, so an instance that has seen it there stops asking.
 */
final class RoutedMessages implements MessageStore {
    private static final Logger LOG = LoggerFactory.getLogger(RoutedMessages.class);

    private final Catalog catalog;
    private final String name;
    private final StreamRecord record;
    private final HBaseConnection connection;
    private final MessageFormat format;
    private final MySqlMessages mysql;
    private final ConcurrentMap<Database, GroupCommit<Message>> mysqlAppends = new ConcurrentHashMap<>();
    private final CombinedAppends hbaseAppends;
    private volatile @Nullable HBaseTable table;
    private volatile boolean inHBase;

    RoutedMessages(
            Catalog catalog, String name, StreamRecord record, MessageFormat format, HBaseConnection connection) {
        this.catalog = catalog;
        this.name = name;
        this.record = record;
        this.connection = connection;
        this.format = format;
        this.mysql = new MySqlMessages(catalog, name, format);
        this.hbaseAppends = new CombinedAppends(this::write, catalog.databases().executor(), connection.timeout());
    }

    /** Checks the store that the properties ask for, if any, against where the messages are. */
    void open(@Nullable StoreKind wanted) {
        String property = "tiered.entities." + name + ".store";
        if (wanted == StoreKind.HBASE && record.isNew()) {
            // A start that fails for want of HBase must not tie the stream to it.
            table();
        }
        String place = record.placeOr(wanted == StoreKind.HBASE ? StreamRecord.IN_HBASE : StreamRecord.IN_MYSQL);
        inHBase = place.equals(StreamRecord.IN_HBASE);
        if (inHBase && wanted == StoreKind.MYSQL) {
            throw new TieredConfigurationException(
                    "The messages of '" + name + "' are in HBase, but " + property + " is mysql.",
                    "Set it to hbase. A stream does not move back.");
        }
        if (!inHBase && wanted == StoreKind.HBASE) {
            if (mysql.scan().findAny().isPresent()) {
                throw new TieredConfigurationException(
                        "'" + name + "' has messages in MySQL, which " + property + "=hbase would hide.",
                        "Start without that property, and call moveToHBase() on the stream's repository first.");
            }
            moveToHBase();
        }
        if (inHBase) {
            table();
        }
    }

    /** Writes one message, together with those of other threads. */
    void append(Message message) {
        if (inHBase) {
            hbaseAppends.append(message);
        } else {
            // A new month's tables are made here, where nobody else waits for them.
            mysqlAppends
                    .computeIfAbsent(mysql.tableFor(message).database(), this::groupCommit)
                    .write(message);
        }
    }

    private GroupCommit<Message> groupCommit(Database database) {
        return new GroupCommit<>(
                database,
                catalog.databases().executor(),
                (pool, group) -> write(group, now -> now.equals(database) ? pool : now.work()));
    }

    @Override
    public void write(List<Message> messages) {
        write(messages, Database::work);
    }

    private void write(List<Message> messages, Function<Database, Pool> via) {
        if (!inHBase) {
            mysql.write(messages, via);
            if (place().equals(StreamRecord.IN_MYSQL)) {
                return;
            }
        }
        hbase().write(messages);
    }

    @Override
    public Stream<@Nullable Object[]> read(Selection selection) {
        // One question to the catalog usually gives both the place and the months.
        List<Integer> months = inHBase ? List.of() : mysql.monthsOf(selection, record.whileNotInHBase());
        if (!months.isEmpty() || !place().equals(StreamRecord.IN_HBASE)) {
            return mysql.read(selection, months);
        }
        Tier.HBASE.answered();
        return hbase().read(selection);
    }

    /** Where the stream is at this moment. */
    String place() {
        String place = inHBase ? StreamRecord.IN_HBASE : record.place();
        if (place.equals(StreamRecord.IN_HBASE)) {
            inHBase = true;
        }
        return place;
    }

    private MessageStore hbase() {
        try {
            return new HBaseMessages(table(), format);
        } catch (TieredConfigurationException e) {
            throw new DataAccessResourceFailureException(
                    "Another instance has moved or is moving the stream. " + e.getMessage(), e);
        }
    }

    private HBaseTable table() {
        HBaseTable known = table;
        if (known == null) {
            known = connection.table(name, "The stream '" + name + "'", record.retention());
            table = known;
        }
        return known;
    }

    /** Returns how many messages were copied. */
    long moveToHBase() {
        HBaseTable target = table();
        String move = record.beginMove().orElse(null);
        long copied = 0;
        if (move != null) {
            try {
                copied = copyTo(target);
            } catch (RuntimeException e) {
                // Otherwise every append would go on depending on an HBase that may be the cause.
                record.endMove(move, StreamRecord.IN_MYSQL);
                throw e;
            }
            if (!record.endMove(move, StreamRecord.IN_HBASE) && !place().equals(StreamRecord.IN_HBASE)) {
                throw new TransientDataAccessResourceException(
                        "Another instance has given up the move of '" + name + "'. Move it again.");
            }
            LOG.info("Moved '{}' to HBase with {} messages. Its tables in MySQL are no longer read.", name, copied);
        }
        inHBase = true;
        return copied;
    }

    private long copyTo(HBaseTable target) {
        // The catalog's columns, which include those that only another release knows.
        MessageFormat whole = format.withColumns(columnsNow());
        Iterator<Message> messages =
                new MySqlMessages(catalog, name, whole).scan().iterator();
        long copied = Pipeline.write(
                messages,
                (message, position) -> message,
                new HBaseMessages(target, whole),
                catalog.databases().executor());
        if (!columnsNow().equals(whole.columns())) {
            throw new TransientDataAccessResourceException(
                    "'" + name + "' got a new field during its move. Move it again.");
        }
        return copied;
    }

    private List<ColumnDefinition> columnsNow() {
        return requireNonNull(catalog.refresh().families().get(name)).family().columns();
    }
}
