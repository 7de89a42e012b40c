package io.tieredstore.benchmarks.harness;

import java.math.BigDecimal;
import java.math.MathContext;

/** Prints measurements alike in every locale. */
public final class Numbers {
    private Numbers() {}

    /** Four significant digits, without an exponent. */
    public static String plain(double value) {
        return BigDecimal.valueOf(value)
                .round(new MathContext(4))
                .stripTrailingZeros()
                .toPlainString();
    }
}
