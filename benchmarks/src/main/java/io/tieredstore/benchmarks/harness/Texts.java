package io.tieredstore.benchmarks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.SplittableRandom;

/** Seeded text, in words of five letters. */
public final class Texts {
    private Texts() {}

    public static String of(int bytes, SplittableRandom random) {
        var text = new byte[bytes];
        for (int i = 0; i < text.length; i++) {
            text[i] = (byte) (i % 6 == 5 ? ' ' : 'a' + random.nextInt(26));
        }
        return new String(text, UTF_8);
    }
}
