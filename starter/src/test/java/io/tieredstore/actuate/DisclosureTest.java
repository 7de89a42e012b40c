package io.tieredstore.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tieredstore.sql.DatabaseSettings;
import io.tieredstore.sql.Databases;
import io.tieredstore.sql.Sql;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TestDatabase;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.DataAccessException;

class DisclosureTest {

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO t VALUES (?, 1), (?, 2)",
                "INSERT INTO t VALUES ('a', ?), ('b', ?)",
                "SELECT 1 FROM FROM ?, ?"
            })
    void message_inWhichMySqlQuotesAValue_endsBeforeIt(String statement) {
        TestDatabase database = Servers.database();
        database.sql().execute("CREATE TABLE t (id VARCHAR(20) PRIMARY KEY, n INT)");
        var settings = new DatabaseSettings(
                "main",
                database.url(),
                database.server().username(),
                database.server().password(),
                2);
        try (var databases = new Databases(List.of(settings))) {
            String message = catchThrowableOfType(
                            DataAccessException.class,
                            () -> databases
                                    .all()
                                    .get(0)
                                    .work()
                                    .execute(Sql.of(statement, Blog.SECRET_VALUE, Blog.SECRET_VALUE)))
                    .getMessage();

            assertThat(new Disclosure(false).message(message))
                    .contains("Database 'main'")
                    .doesNotContain(Blog.SECRET_VALUE);
            assertThat(new Disclosure(true).message(message)).isEqualTo(message);
        }
    }
}
