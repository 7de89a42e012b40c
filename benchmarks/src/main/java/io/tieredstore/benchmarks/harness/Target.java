package io.tieredstore.benchmarks.harness;

import java.util.function.DoublePredicate;

/** What a row's figure should be. */
public record Target(String text, double bound, DoublePredicate isMet) {

    /** For a row that only reports. */
    public static final Target NONE = new Target("", 0, figure -> true);

    public static Target atLeast(double bound) {
        return new Target("at least " + Numbers.plain(bound), bound, figure -> figure >= bound);
    }

    public static Target atMost(double bound) {
        return new Target("at most " + Numbers.plain(bound), bound, figure -> figure <= bound);
    }

    public static Target below(double bound) {
        return new Target("below " + Numbers.plain(bound), bound, figure -> figure < bound);
    }

    String judge(double figure) {
        return text.isEmpty() ? "" : ", target " + text + (isMet.test(figure) ? ": met" : ": MISSED");
    }
}
