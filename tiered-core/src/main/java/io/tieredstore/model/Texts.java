package io.tieredstore.model;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Checks that a text arrives in MySQL as it is. */
final class Texts {

    /** The size of MEDIUMTEXT and MEDIUMBLOB. */
    static final int MAX_BYTES = (1 << 24) - 1;

    private Texts() {}

    static String check(String text, int maxCharacters) {
        int broken = unpairedSurrogate(text);
        if (broken >= 0) {
            throw new IllegalArgumentException("it has half of a surrogate pair at index " + broken
                    + ", which UTF-8 cannot hold. Cut text between code points");
        }
        if (text.length() > maxCharacters && characters(text) > maxCharacters) {
            throw new IllegalArgumentException("it has " + characters(text) + " characters and the column holds "
                    + maxCharacters + ". Shorten it");
        }
        if (text.length() > MAX_BYTES / 3) {
            checkSize(text.getBytes(UTF_8));
        }
        return text;
    }

    static byte[] checkSize(byte[] bytes) {
        if (bytes.length > MAX_BYTES) {
            throw new IllegalArgumentException("it has " + bytes.length + " bytes and the column holds " + MAX_BYTES
                    + ". Split it, or keep it in an object store");
        }
        return bytes;
    }

    static int characters(String text) {
        return text.codePointCount(0, text.length());
    }

    /** The index of the first one, or -1. */
    static int unpairedSurrogate(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                if (!Character.isSupplementaryCodePoint(text.codePointAt(i))) {
                    return i;
                }
                i++;
            }
        }
        return -1;
    }
}
