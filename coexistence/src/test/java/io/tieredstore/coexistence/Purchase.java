package io.tieredstore.coexistence;

import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.Sharded;
import java.util.List;
import org.springframework.data.annotation.Id;

@Sharded(shards = 2)
@IndexContent(owner = "customerId")
record Purchase(@Id Long id, long customerId, String item, List<Line> lines) {
    record Line(int amount) {}

    Purchase(Long id, String item) {
        this(id, 1, item, List.of(new Line(1)));
    }
}
