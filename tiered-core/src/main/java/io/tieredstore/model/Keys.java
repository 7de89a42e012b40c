package io.tieredstore.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tieredstore.support.ByteReader;
import io.tieredstore.support.ByteWriter;
import io.tieredstore.support.Hashes;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Keys are stored values that Java and MySQL compare alike: a {@code Long}, a {@code String} or a {@code UUID}. */
public final class Keys {

    /** Characters in a string key. */
    public static final int MAX_LENGTH = 255;

    private static final List<Storage> STORAGES = List.of(Storage.INTEGER, Storage.TEXT, Storage.UUID_BYTES);

    private Keys() {}

    /** Writes a key with its type, for readers that do not know the entity. */
    public static void write(ByteWriter out, Object key) {
        int type = key instanceof Long ? 0 : key instanceof String ? 1 : 2;
        STORAGES.get(type).write(out.writeByte(type), key);
    }

    public static Object read(ByteReader in) {
        return STORAGES.get(in.readByte()).read(in);
    }

    public static long hash(Object key) {
        if (key instanceof Long number) {
            return Hashes.of(number);
        }
        return key instanceof UUID uuid ? Hashes.of(bytes(uuid)) : Hashes.of((String) key);
    }

    /** Whether a row could have this key. Others must not reach SQL or a cache, which would alter them. */
    public static boolean isStorable(Object key) {
        return !(key instanceof String text) || (Texts.characters(text) <= MAX_LENGTH && isWellFormed(text));
    }

    /** Whether UTF-8 can hold the text. */
    public static boolean isWellFormed(String text) {
        return Texts.unpairedSurrogate(text) < 0;
    }

    /** The key whose {@code toString()} this is, if there can be one. */
    public static Optional<Object> parse(String text, Storage storage) {
        try {
            return switch (storage) {
                case INTEGER -> Optional.of(Long.valueOf(text));
                case UUID_BYTES -> Optional.of(UUID.fromString(text));
                default -> Optional.<Object>of(text).filter(Keys::isStorable);
            };
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /** MySQL's order for keys of one type. */
    public static int compare(Object a, Object b) {
        if (a instanceof Long number) {
            return number.compareTo((Long) b);
        }
        return a instanceof UUID uuid
                ? Arrays.compareUnsigned(bytes(uuid), bytes((UUID) b))
                : Arrays.compareUnsigned(((String) a).getBytes(UTF_8), ((String) b).getBytes(UTF_8));
    }

    public static byte[] bytes(UUID uuid) {
        return ByteBuffer.allocate(16)
                .putLong(uuid.getMostSignificantBits())
                .putLong(uuid.getLeastSignificantBits())
                .array();
    }

    public static UUID uuid(byte[] bytes) {
        var buffer = ByteBuffer.wrap(bytes);
        return new UUID(buffer.getLong(), buffer.getLong());
    }
}
