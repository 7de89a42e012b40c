package io.tieredstore.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.sql.Sql;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatementTextTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SELECT `id` FROM `post_0007_202701` WHERE `id` IN (71,-72,?) LIMIT 20 | SELECT id FROM post_* WHERE id IN (…) LIMIT ?
            INSERT INTO `a_0001` VALUES (1,?),(2,?);INSERT INTO `a_0002` VALUES (3,?) | INSERT INTO a_* VALUES (…)
            SELECT c1 FROM a_0001 WHERE b=1 UNION ALL SELECT c1 FROM a_0002 WHERE b=2 | SELECT c1 FROM a_* WHERE b=?
            UPDATE t SET a='it\\'s; secret', b="x", c=0x5E, d=1.5e3, e=TRUE /* secret */ | UPDATE t SET a=?, b=?, c=?, d=?, e=?
            SELECT 1 FROM t WHERE a = 'never closed secret | SELECT ? FROM t WHERE a = ?
            """)
    void shape_anyLiteralsShardsAndListLengths_areGone(String statement, String shape) {
        assertThat(StatementText.shape(statement)).isEqualTo(shape);
    }

    @Test
    void shape_hugeStatement_isShort() {
        assertThat(StatementText.shape("INSERT INTO t VALUES " + "(123456,?),".repeat(200_000) + "(1,?)"))
                .startsWith("INSERT INTO t VALUES (…)")
                .hasSizeLessThan(30);
        assertThat(StatementText.shape("SELECT '" + "secret".repeat(200_000) + "'"))
                .isEqualTo("SELECT ?");
    }

    @Test
    void split_script_givesEachStatementItsValuesAndNoneWithASemicolon() {
        Sql script = Sql.of("SELECT ?, '?';SELECT ';', ?; UPDATE t SET a = ?", "a", "b", "c");

        assertThat(StatementText.split(script))
                .map(statement -> statement + " " + statement.values())
                .containsExactly("SELECT ?, '?' [a]", "UPDATE t SET a = ? [c]");
    }
}
