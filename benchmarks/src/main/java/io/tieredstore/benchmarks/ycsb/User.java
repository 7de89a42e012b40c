package io.tieredstore.benchmarks.ycsb;

import io.tieredstore.annotation.Sharded;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.Version;

/** YCSB's record: a key and ten fields of 100 bytes. */
@Sharded(name = User.TABLE, shards = User.SHARDS)
public record User(
        @Id String id,
        String field0,
        String field1,
        String field2,
        String field3,
        String field4,
        String field5,
        String field6,
        String field7,
        String field8,
        String field9,
        @Version @Nullable Long version)
        implements Serializable {

    static final String TABLE = "usertable";
    static final int SHARDS = 16;
    static final int FIELD_BYTES = 100;
    static final List<String> FIELDS =
            IntStream.range(0, 10).mapToObj(i -> "field" + i).toList();

    static User of(String id, List<String> values, @Nullable Long version) {
        return new User(
                id,
                values.get(0),
                values.get(1),
                values.get(2),
                values.get(3),
                values.get(4),
                values.get(5),
                values.get(6),
                values.get(7),
                values.get(8),
                values.get(9),
                version);
    }

    List<String> values() {
        return List.of(field0, field1, field2, field3, field4, field5, field6, field7, field8, field9);
    }

    User with(String field, String value) {
        var values = new ArrayList<>(values());
        values.set(FIELDS.indexOf(field), value);
        return of(id, values, version);
    }
}
