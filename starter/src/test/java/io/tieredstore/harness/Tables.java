package io.tieredstore.harness;

import io.tieredstore.harness.Operation.Kind;
import io.tieredstore.harness.Operation.Outcome;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.springframework.jdbc.core.JdbcTemplate;

/** What the driver itself does in MySQL, past the library and the proxies. */
final class Tables {
    private static final String BALLAST = "ballast_0000";

    private final Topology topology;
    private final Rows rows;
    private final Path history;

    Tables(Topology topology, Rows rows, Path history) {
        this.topology = topology;
        this.rows = rows;
        this.history = history;
    }

    /** Doubles the ballast until it has this many rows. Nobody has read the new ones, so they need no binlog. */
    void growBallast(int size) {
        topology.database(Server.MYSQL_B).inOneSession(sql -> {
            sql.execute("SET sql_log_bin = 0");
            for (long have = Subject.KEYS; have < size; have *= 2) {
                sql.update("INSERT INTO %s (id, version) SELECT id + %d, 0 FROM %1$s WHERE id <= %d"
                        .formatted(BALLAST, have, size - have));
            }
        });
    }

    /** Raises all of the ballast with one statement, and returns how many rows that changed. */
    int raiseBallast() {
        JdbcTemplate sql = topology.database(Server.MYSQL_B).sql();
        long next = 1 + sql.queryForObject("SELECT version FROM " + BALLAST + " WHERE id = 1", Long.class);
        var recorder = new Recorder(history, Operation.DRIVER);
        long start = System.nanoTime();
        List<Recorder.Call> calls = IntStream.range(0, Subject.KEYS)
                .mapToObj(key -> recorder.append(Kind.SQL_WRITE, Subject.BALLAST, key, next, start, key > 0))
                .toList();
        int changed = sql.update("UPDATE " + BALLAST + " SET version = version + 1");
        calls.forEach(call -> call.end(Outcome.DONE));
        return changed;
    }

    /** Raises a quarter of the posts and notes that are on this server. */
    void raiseSome(Server server) {
        var recorder = new Recorder(history, Operation.DRIVER);
        try (var sql = new PlainSql(rows, topology.directUrls())) {
            for (int key = 0; key < Subject.KEYS; key += 4) {
                for (Subject subject : List.of(Subject.POST, Subject.NOTE)) {
                    if (Server.DATABASES.get(sql.databaseOf(subject, key)) == server) {
                        sql.raise(subject, key, false, recorder);
                    }
                }
            }
        }
    }

    /** The rows that are in only one of an index's tables and its content's. */
    List<String> indexDifferences() {
        var differences = new ArrayList<String>();
        Map.of("post", "author", "card", "owner").forEach((entity, owner) -> {
            List<String> content = entries(entity, owner);
            List<String> index = entries(entity + "_by_" + owner, owner);
            if (content.isEmpty() || !content.equals(index)) {
                differences.add("%s has %d rows and its index %d; only in the content: %s; only in the index: %s"
                        .formatted(
                                entity,
                                content.size(),
                                index.size(),
                                without(content, index),
                                without(index, content)));
            }
        });
        return differences;
    }

    private List<String> entries(String family, String owner) {
        return Server.DATABASES.stream()
                .map(topology::database)
                .flatMap(database -> database.tables(family).stream()
                        .flatMap(table -> database
                                .sql()
                                .queryForList("SELECT CONCAT(" + owner + ", '/', id) FROM " + table, String.class)
                                .stream()))
                .sorted()
                .toList();
    }

    private static List<String> without(List<String> these, List<String> those) {
        Set<String> excluded = Set.copyOf(those);
        return these.stream()
                .filter(entry -> !excluded.contains(entry))
                .limit(10)
                .toList();
    }
}
