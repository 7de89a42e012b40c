package io.tieredstore.membership;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tieredstore.support.Hashes;
import java.nio.ByteBuffer;
import java.security.MessageDigest;

/** Format 1, as far as the client knows it: a value's shard, block and bits. docs/membership.md describes the whole. */
final class FilterFormat {

    private static final int STAGE_BYTES = 13;
    private static final int BITS_PER_HASH = 7;

    private final FilterLayout layout;
    private final byte[] salt;
    private final int mostBits;

    FilterFormat(FilterLayout layout) {
        this.layout = layout;
        this.salt = layout.prefix().getBytes(UTF_8);
        this.mostBits = layout.stages().stream().mapToInt(Stage::bits).max().orElseThrow();
    }

    byte[] key(int shard, int generation) {
        return (layout.prefix() + ":{" + shard + "}:" + generation).getBytes(UTF_8);
    }

    /** The stages as the script reads them. */
    byte[] stages() {
        var out = ByteBuffer.allocate(layout.stages().size() * STAGE_BYTES);
        int offset = FilterLayout.HEADER_BYTES;
        for (Stage stage : layout.stages()) {
            out.putInt(offset).putInt(stage.blocks()).putInt(stage.capacity()).put((byte) stage.bits());
            offset += stage.blocks() * Stage.BLOCK_BYTES;
        }
        return out.array();
    }

    int probeBytes() {
        return Integer.BYTES + 2 * mostBits;
    }

    Probe probe(byte[] value) {
        MessageDigest sha256 = Hashes.sha256();
        sha256.update(salt);
        var digest = ByteBuffer.wrap(sha256.digest(value));
        int shard = (int) Long.remainderUnsigned(digest.getLong(), layout.shards());
        var out = ByteBuffer.allocate(probeBytes()).putInt(digest.getInt());
        long seed = digest.getLong();
        for (int i = 0; i < mostBits; i++) {
            int bit = (int) (Hashes.of(seed + i / BITS_PER_HASH) >>> (9 * (i % BITS_PER_HASH))) & 511;
            out.put((byte) (bit / 8 + 1)).put((byte) (1 << (bit % 8)));
        }
        return new Probe(shard, out.array());
    }
}
