package io.tieredstore.listener;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.Storage;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ListenerFormatTest {

    private static final List<ColumnDefinition> COLUMNS = List.of(
            new ColumnDefinition("id", "BIGINT", Storage.INTEGER, null),
            new ColumnDefinition("t", "TEXT", Storage.TEXT, null));
    private static final Instant TIME = Instant.ofEpochMilli(5);

    @Test
    void parkedChange_isGolden() {
        assertGolden(
                new RawChange(Change.Kind.UPDATE, 3L, new Object[] {3L, null}, new Object[] {3L, "x"}, TIME),
                "01 0c555044415445 0a 0006 02 046964 0e494e5445474552 06 04 046964 0e494e5445474552 06 0274 0854455854 0278");
        assertGolden(new RawChange(Change.Kind.GAP, null, null, null, TIME), "01 06474150 0a 01 01");
    }

    private static void assertGolden(RawChange change, String hex) {
        byte[] bytes = HexFormat.of().parseHex(hex.replace(" ", ""));
        assertThat(change.encode(COLUMNS)).isEqualTo(bytes);
        assertThat(RawChange.decode(bytes, COLUMNS)).usingRecursiveComparison().isEqualTo(change);
    }

    @Test
    void parkedChange_ofALaterFormat_isRefused() {
        assertThatThrownBy(() -> RawChange.decode(new byte[] {2}, COLUMNS)).hasMessageContaining("later release");
    }

    @Test
    void leaseState_isGolden() {
        var state = new SubscriptionState(
                1,
                7,
                2,
                Map.of("east", "checkpoint"),
                new Backfill.Progress("first", "a_0001", "0006", 1, 4, false),
                "r",
                new Health(Map.of("east", 9L), "Broken", 8));
        String json = """
                {"format":1,"term":7,"failovers":2,"checkpoints":{"east":"checkpoint"},\
                "backfill":{"request":"first","table":"a_0001","lastKey":"0006","tablesDone":1,"tables":4,"finished":false},\
                "replayed":"r","health":{"reached":{"east":9},"error":"Broken","errorAt":8}}""";

        assertThat(state.toJson()).isEqualTo(json);
        assertThat(SubscriptionState.parse(json)).isEqualTo(state);
    }
}
