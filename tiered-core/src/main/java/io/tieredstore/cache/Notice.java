package io.tieredstore.cache;

import io.tieredstore.model.Keys;
import io.tieredstore.support.ByteReader;
import io.tieredstore.support.ByteWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * A message on the channel between instances, format 1.
 *
 * <p>A Databus leader numbers its notices from 1, so that a receiver can tell when it has missed one. A writer's have
 * the number 0: the Databus repeats them.
 */
sealed interface Notice {

    long sender();

    long number();

    byte[] encode();

    /** These keys have changed, and are already gone from the shared tier. */
    record Changed(long sender, long number, String region, Collection<Object> keys) implements Notice {

        private static final int KIND = 0x11;

        @Override
        public byte[] encode() {
            ByteWriter out = header(KIND, this).writeString(region);
            for (Object key : keys) {
                Keys.write(out, key);
            }
            return out.toBytes();
        }
    }

    /**
     * All changes before these nonces are invalidated.
     *
     * @param revision of the catalog that the leader worked from
     * @param redis the version of Redis's {@link SlotMap} that the leader drops by
     * @param memcached the same for memcached
     * @param except families that the leader is behind with, and does not vouch for
     */
    record Proof(
            long sender,
            long number,
            long revision,
            long redis,
            long memcached,
            List<String> except,
            List<Nonce> nonces)
            implements Notice {

        private static final int KIND = 0x12;

        @Override
        public byte[] encode() {
            ByteWriter out = header(KIND, this)
                    .writeLong(revision)
                    .writeLong(redis)
                    .writeLong(memcached)
                    .writeVarLong(except.size());
            except.forEach(out::writeString);
            nonces.forEach(nonce -> out.writeLong(nonce.instance())
                    .writeString(nonce.database())
                    .writeLong(nonce.sentAt()));
            return out.toBytes();
        }
    }

    private static ByteWriter header(int kind, Notice notice) {
        return new ByteWriter().writeByte(kind).writeLong(notice.sender()).writeVarLong(notice.number());
    }

    static Notice decode(byte[] message) {
        var in = new ByteReader(message, 0);
        int kind = in.readByte();
        long sender = in.readLong();
        long number = in.readVarLong();
        if (kind == Changed.KIND) {
            String region = in.readString();
            var keys = new ArrayList<Object>();

            while (in.hasMore()) {
                keys.add(Keys.read(in));
            }
            return new Changed(sender, number, region, keys);
        }
        if (kind == Proof.KIND) {
            var proof = new Proof(
                    sender, number, in.readLong(), in.readLong(), in.readLong(), new ArrayList<>(), new ArrayList<>());
            for (long left = in.readVarLong(); left > 0; left--) {
                proof.except().add(in.readString());
            }
            while (in.hasMore()) {
                proof.nonces().add(new Nonce(in.readLong(), in.readString(), in.readLong()));
            }
            return proof;
        }
        throw new IllegalArgumentException("Unknown kind of notice: " + kind);
    }
}
