package io.tieredstore.benchmarks.posts.rivals;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.RivalPools;
import io.tieredstore.benchmarks.harness.Schema;
import io.tieredstore.benchmarks.posts.Post;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;

/** Inserts posts and their index rows in one transaction, as one batch for each table, which the driver rewrites. */
public final class JdbcBatch {
    private final DataSource pool;

    public JdbcBatch(Bench bench, Schema schema) {
        this.pool = RivalPools.open(bench, schema, 1, false);
    }

    /** The posts have their ids. */
    public void insert(List<Post> posts) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            for (var table : posts.stream()
                    .collect(groupingBy(post -> PostTables.content(post.key())))
                    .entrySet()) {
                insert(connection, table.getKey(), table.getValue(), true);
            }
            for (var table : posts.stream()
                    .collect(groupingBy(post -> PostTables.index(post.authorId(), post.key())))
                    .entrySet()) {
                insert(connection, table.getKey(), table.getValue(), false);
            }
            connection.commit();
        }
    }

    private static void insert(Connection connection, String table, List<Post> posts, boolean content)
            throws SQLException {
        String columns = content ? ", text, version) VALUES (?, ?, ?, ?, ?)" : ") VALUES (?, ?, ?)";
        try (PreparedStatement batch =
                connection.prepareStatement("INSERT INTO " + table + " (id, author_id, visibility" + columns)) {
            for (Post post : posts) {
                batch.setLong(1, post.key());
                batch.setLong(2, post.authorId());
                batch.setString(3, post.visibility().name());
                if (content) {
                    batch.setString(4, post.text());
                    batch.setLong(5, requireNonNull(post.version()));
                }
                batch.addBatch();
            }
            batch.executeBatch();
        }
    }
}
