package io.tieredstore.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** The fixed hashes behind routing and fingerprints. Stored data depends on them, so they never change. */
public final class Hashes {

    private Hashes() {}

    /** MurmurHash3's 64-bit finalizer: every input bit affects every output bit. */
    public static long of(long value) {
        long h = (value ^ (value >>> 33)) * 0xff51afd7ed558ccdL;
        h = (h ^ (h >>> 33)) * 0xc4ceb9fe1a85ec53L;
        return h ^ (h >>> 33);
    }

    /** The value that {@link #of(long)} turns into this hash. */
    public static long reverse(long hash) {
        long h = (hash ^ (hash >>> 33)) * 0x9cb4b2f8129337dbL;
        h = (h ^ (h >>> 33)) * 0x4f74430c22a54005L;
        return h ^ (h >>> 33);
    }

    /** 64-bit FNV-1a, then the finalizer. */
    public static long of(byte[] bytes) {
        long h = 0xcbf29ce484222325L;
        for (byte b : bytes) {
            h = (h ^ (b & 0xff)) * 0x100000001b3L;
        }
        return of(h);
    }

    public static long of(String text) {
        return of(text.getBytes(UTF_8));
    }

    public static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
    }
}
