package io.tieredstore.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class CheckpointFormatTest {

    private static final String SOURCE = "3e11fa47-71ca-11e1-9e33-c80aa9429562";

    @Test
    void position_isGolden() {
        assertGolden(
                new Position("a1", "b2", 1234, 3, 4, SOURCE + ":1-5:7", SOURCE + ":8", "my binlog.000012"),
                "a1 b2 1234 3 4 " + SOURCE + ":1-5:7 " + SOURCE + ":8 my binlog.000012");
        assertGolden(new Position("a1", "b2", 4, 0, 0, "", "", "binlog.000001"), "a1 b2 4 0 0   binlog.000001");
    }

    private static void assertGolden(Position position, String text) {
        assertThat(position).hasToString(text);
        assertThat(Position.parse(text)).contains(position);
    }

    @Test
    void shapes_areGolden() {
        var shapes = new TableShapes(
                List.of(new TableShapes.Shape("blog", "CREATE TABLE a_0000 (id INT)", List.of("a_0000", "a_0001"))),
                List.of(new TableShapes.Statement("blog", "DROP TABLE a_0001")),
                Set.of("order"));
        String json = """
                {"shapes":[{"schema":"blog","createFirst":"CREATE TABLE a_0000 (id INT)","tables":["a_0000","a_0001"]}],\
                "since":[{"schema":"blog","ddl":"DROP TABLE a_0001"}],"adopters":["order"]}""";

        assertThat(shapes.toJson()).isEqualTo(json);
        assertThat(TableShapes.fromJson(json)).isEqualTo(shapes);
    }
}
