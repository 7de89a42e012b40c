package io.tieredstore.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.Storage;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.sql.FamilySql;
import io.tieredstore.sql.Sql;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TestDatabase;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessException;
import org.springframework.data.annotation.Id;
import org.springframework.jdbc.core.JdbcTemplate;

class BulkLoadTest {

    @Sharded
    @IndexContent(owner = "follower")
    record Follow(@Id String id, long follower) {}

    interface Follows extends TieredRepository<Follow, String> {}

    @Test
    void table_droppedByHand_isNamedWithTheRemedy() {
        TestDatabase database = Servers.database();
        try (Instance instance =
                Instance.on(database, Follows.class).withoutDatabus().start()) {
            database.sql().execute("DROP TABLE follow_0000");

            assertThatThrownBy(() -> instance.get(Follows.class).findById("f"))
                    .isInstanceOf(DataAccessException.class)
                    .hasMessageContainingAll("follow_0000", "Restore it");
        }
    }

    @Test
    void indexTable_whoseStoredStatisticsAreStale_isStillReadByKey() {
        TestDatabase database = Servers.database();
        try (Instance instance =
                Instance.on(database, Follows.class).withoutDatabus().start()) {
            instance.get(Follows.class)
                    .insertAll(IntStream.range(0, 5000)
                            .mapToObj(i -> new Follow("f" + i, i))
                            .toList());
        }
        JdbcTemplate sql = database.sql();
        // As a server finds them when it was stopped before it had counted again.
        sql.update(
                "UPDATE mysql.innodb_table_stats SET n_rows = 1, clustered_index_size = 1 WHERE database_name = ?",
                database.name());
        sql.execute("FLUSH TABLE follow_by_follower_0000");

        Sql byKeys = new FamilySql(
                        List.of("follower", "id"), List.of(new ColumnDefinition("id", "", Storage.TEXT, null)))
                .whereKeyIn(
                        Sql.of("EXPLAIN SELECT id FROM follow_by_follower_0000"),
                        List.of(List.of(1L, "f1"), List.of(7L, "f7"), List.of(9L, "f9")));

        assertThat(sql.queryForMap(byKeys.toString(), "f1", "f7", "f9")).containsEntry("type", "range");
    }
}
