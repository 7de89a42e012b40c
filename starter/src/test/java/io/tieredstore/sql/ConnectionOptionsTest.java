package io.tieredstore.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.annotation.Sharded;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TestDatabase;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.Version;
import org.springframework.transaction.support.TransactionTemplate;

/** The options that applications put in their URLs change neither the library's connections nor what it stores. */
class ConnectionOptionsTest {

    @Sharded(shards = 2)
    @SuppressWarnings("ArrayRecordComponent") // Bytes are escaped in a way of their own.
    record Row(
            @Id String id,
            String text,
            byte[] bytes,
            boolean flag,
            Instant at,
            @Version Long version) {}

    interface Rows extends TieredRepository<Row, String> {}

    private static final String AWKWARD = "\\' OR 1=1 -- \"\\\\n😀\\";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sessionVariables=sql_mode='NO_BACKSLASH_ESCAPES,ANSI_QUOTES'",
                "sessionVariables=autocommit=0",
                "useAffectedRows=true&allowMultiQueries=false&rewriteBatchedStatements=true&characterEncoding=utf8",
                "useServerPrepStmts=true&tinyInt1isBit=false&connectionTimeZone=Asia/Tokyo"
            })
    void rows_insideAndOutsideTransactions_areStoredExactly(String options) {
        TestDatabase database = Servers.database();
        try (Instance instance = application(database, options).start()) {
            Rows rows = instance.get(Rows.class);
            TransactionTemplate transactions = instance.get(TransactionTemplate.class);
            List<Row> saved = List.of(
                    rows.save(row("a" + AWKWARD)),
                    rows.save(
                            rows.saveAll(List.of(row("b" + AWKWARD), row("c"))).get(0)),
                    transactions.execute(transaction -> rows.save(rows.save(row("d" + AWKWARD)))));
            List<String> ids = saved.stream().map(Row::id).toList();
            List<Row> inTransaction = transactions.execute(transaction -> rows.findAllById(ids));

            assertThat(inTransaction).usingRecursiveComparison().isEqualTo(saved);
            assertThat(rows.findAllById(ids)).usingRecursiveComparison().isEqualTo(saved);
            ids.forEach(id -> assertThat(database.tableHolding("row", id)).startsWith("row_"));
        }
    }

    @Test
    void start_applicationsConnectionCannotCarryAllCharacters_isRefused() {
        assertThat(application(Servers.database(), "characterEncoding=ISO-8859-1")
                        .refusal())
                .hasMessageContainingAll("latin1", "characterEncoding");
    }

    private static Instance.Builder application(TestDatabase database, String options) {
        return Instance.on(database, Rows.class)
                .withoutDatabus()
                .with("spring.datasource.url", database.url() + "&" + options);
    }

    private static Row row(String id) {
        return new Row(id, AWKWARD, AWKWARD.getBytes(UTF_8), true, Instant.EPOCH, null);
    }
}
