package io.tieredstore.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.RowCodec;
import io.tieredstore.model.Storage;
import io.tieredstore.support.ByteReader;
import io.tieredstore.support.ByteWriter;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Releases share these bytes during a rolling deploy. A change needs a new format number, not a new literal. */
class CacheFormatTest {

    private static final HexFormat HEX = HexFormat.of();

    @Test
    void row_ofEveryStorage_isGolden() {
        var codec = new RowCodec(Stream.concat(Stream.of(Storage.values()), Stream.of(Storage.TEXT))
                .map(storage -> new ColumnDefinition("c", "T", storage, null))
                .toList());
        Object[] row = {
            -3L,
            1.5,
            "é",
            new byte[] {1, 2},
            new UUID(1, 2),
            new BigDecimal("1.50"),
            LocalDateTime.parse("1970-01-01T00:01:04.000001"),
            LocalDate.parse("1969-12-31"),
            LocalTime.parse("00:00:00.000001"),
            null
        };
        byte[] golden = bytes("0105 013ff8000000000000 0104c3a9 01040102 0100000000000000010000000000000002"
                + " 0104009604 01800102 0101 0102 00");

        assertThat(codec.write(new ByteWriter(), row).toBytes()).isEqualTo(golden);
        assertThat(codec.read(new ByteReader(golden, 0))).isEqualTo(row);
    }

    @Test
    void fingerprint_isGolden() {
        var codec = new RowCodec(List.of(
                new ColumnDefinition("id", "BIGINT", Storage.INTEGER, "0"),
                new ColumnDefinition("text", "MEDIUMTEXT", Storage.TEXT, null)));

        assertThat(codec.fingerprint()).isEqualTo(0x4a8f83575a3a4d17L);
    }

    @Test
    void entries_areGolden() {
        String header = "0000000000000001 0000000000000002 0000000000000003";

        assertThat(SharedEntry.of(new byte[] {9}, 1, 2, 3)).isEqualTo(bytes("11" + header + "09"));
        assertThat(SharedEntry.of(null, 1, 2, 3)).isEqualTo(bytes("12" + header));
        assertThat(SharedEntry.newLease()).hasSize(17).startsWith(0x10).isNotEqualTo(SharedEntry.newLease());
    }

    @Test
    void isLive_olderEpochOtherShapeOrForeignBytes_isFalse() {
        byte[] entry = SharedEntry.of(new byte[] {9}, 5, 2, 3);

        assertThat(SharedEntry.isLive(entry, 5, 2)).isTrue();
        assertThat(SharedEntry.isLive(entry, 6, 2)).isFalse();
        assertThat(SharedEntry.isLive(entry, 5, 7)).isFalse();
        assertThat(SharedEntry.isLive(Arrays.copyOf(entry, 10), 5, 2)).isFalse();
        assertThat(SharedEntry.isLive(SharedEntry.newLease(), 0, 0)).isFalse();
    }

    @Test
    void keys_areGolden() {
        assertThat(new SharedKeys("s1", "post").of(List.<Object>of(-7L, "a é", new UUID(1, 2))))
                .map(key -> new String(key, UTF_8))
                .containsExactly("t:s1:post:-7", "t:s1:post:a é", "t:s1:post:00000000-0000-0001-0000-000000000002");
    }

    @Test
    void notices_areGolden() {
        assertGolden(
                new Notice.Changed(1, 2, "p", List.of(3L, "k", new UUID(1, 2))),
                "11 0000000000000001 04 0270 0006 01026b 0200000000000000010000000000000002");
        assertGolden(
                new Notice.Proof(1, 2, 3, 7, 4, List.of("p"), List.of(new Nonce(5, "d", 6))),
                "12 0000000000000001 04 0000000000000003 0000000000000007 0000000000000004 02 0270 0000000000000005 0264 0000000000000006");
    }

    @Test
    void slotMap_isGoldenAndMovesOnlyTheEpochsOfChangedSlots() {
        SlotMap map = SlotMap.empty(4, 0).with(new long[] {7, 7, 8, 8}, 100).with(new long[] {7, 7, 8, 9}, 50);
        String golden = "1 101 "
                + Base64.getEncoder()
                        .encodeToString(bytes("04 0000000000000007 02 02 0000000000000008 02 02 0000000000000009 00"));

        assertThat(map.encode()).isEqualTo(golden);
        assertThat(IntStream.range(0, 4).mapToLong(SlotMap.decode(golden, 4)::epoch))
                .containsExactly(100L, 100L, 100L, 101L);
        assertThat(SlotMap.decode(golden, 4).holders()).containsExactly(7, 7, 8, 9);
        assertThat(SlotMap.decode(golden, 1).holders()).containsOnly(SlotMap.NOBODY);
        assertThat(SlotMap.decode(golden, 8).holders()).containsOnly(SlotMap.NOBODY);
    }

    @Test
    void memcachedSlots_areGoldenEvenAndMoveOnlyToANewServer() {
        List<String> before = MemcachedTier.assign(List.of("a:1", "b:1", "c:1"));
        List<String> after = MemcachedTier.assign(List.of("a:1", "b:1", "c:1", "d:1"));

        assertThat(MemcachedTier.slot("t:s1:post:-7".getBytes(UTF_8))).isEqualTo(405);
        assertThat(before.subList(0, 8)).containsExactly("b:1", "c:1", "a:1", "c:1", "b:1", "b:1", "c:1", "c:1");
        assertThat(IntStream.range(0, MemcachedTier.SLOTS))
                .allMatch(
                        slot -> after.get(slot).equals("d:1") || after.get(slot).equals(before.get(slot)));
        assertThat(Set.copyOf(after))
                .hasSize(4)
                .allSatisfy(server ->
                        assertThat(Collections.frequency(after, server)).isBetween(210, 300));
    }

    private static void assertGolden(Notice notice, String hex) {
        assertThat(notice.encode()).isEqualTo(bytes(hex));
        assertThat(Notice.decode(bytes(hex))).isEqualTo(notice);
    }

    private static byte[] bytes(String hex) {
        return HEX.parseHex(hex.replace(" ", ""));
    }
}
