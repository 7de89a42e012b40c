package io.tieredstore.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Objects;

/** Reads what {@link ByteWriter} wrote. Input that ends early throws {@link IndexOutOfBoundsException}. */
public final class ByteReader {

    private final byte[] buffer;
    private int position;

    public ByteReader(byte[] buffer, int position) {
        this.buffer = buffer;
        this.position = position;
    }

    public int readByte() {
        return buffer[position++] & 0xff;
    }

    public long readVarLong() {
        long zigzag = 0;
        for (int shift = 0; ; shift += 7) {
            int b = readByte();
            zigzag |= (long) (b & 0x7f) << shift;
            if (b < 0x80) {
                return (zigzag >>> 1) ^ -(zigzag & 1);
            }
        }
    }

    public long readLong() {
        long value = 0;
        for (int i = 0; i < Long.BYTES; i++) {
            value = value << 8 | readByte();
        }
        return value;
    }

    public byte[] readBytes() {
        int length = skipBytes();
        return Arrays.copyOfRange(buffer, position - length, position);
    }

    public String readString() {
        int length = skipBytes();
        return new String(buffer, position - length, length, UTF_8);
    }

    public boolean hasMore() {
        return position < buffer.length;
    }

    private int skipBytes() {
        int length = (int) readVarLong();
        position = Objects.checkFromIndexSize(position, length, buffer.length) + length;
        return length;
    }
}
