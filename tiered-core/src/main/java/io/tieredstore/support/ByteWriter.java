package io.tieredstore.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Writes what {@link ByteReader} reads: zigzag varints, big-endian longs and length-prefixed bytes. */
public final class ByteWriter {

    private byte[] buffer = new byte[128];
    private int size;

    public ByteWriter writeByte(int value) {
        reserve(1);
        buffer[size++] = (byte) value;
        return this;
    }

    public ByteWriter writeVarLong(long value) {
        long rest = (value << 1) ^ (value >> 63);
        while ((rest & ~0x7fL) != 0) {
            writeByte((int) rest | 0x80);
            rest >>>= 7;
        }
        return writeByte((int) rest);
    }

    public ByteWriter writeLong(long value) {
        for (int shift = 56; shift >= 0; shift -= 8) {
            writeByte((int) (value >>> shift));
        }
        return this;
    }

    public ByteWriter writeBytes(byte[] value) {
        return writeVarLong(value.length).writeRaw(value);
    }

    public ByteWriter writeString(String value) {
        return writeBytes(value.getBytes(UTF_8));
    }

    /** Writes bytes without their length. */
    public ByteWriter writeRaw(byte[] value) {
        reserve(value.length);
        System.arraycopy(value, 0, buffer, size, value.length);
        size += value.length;
        return this;
    }

    public byte[] toBytes() {
        return Arrays.copyOf(buffer, size);
    }

    private void reserve(int more) {
        if (size + more > buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.max(buffer.length * 2, size + more + 32));
        }
    }
}
