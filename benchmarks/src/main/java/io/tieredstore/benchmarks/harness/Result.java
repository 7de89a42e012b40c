package io.tieredstore.benchmarks.harness;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a row measured.
 *
 * @param figure the number that the target is about
 * @param rival null if the row has none
 * @param unit of {@code ours} and {@code rival}
 * @param details lines for the reader, such as each contender's spread
 */
public record Result(double figure, double ours, @Nullable Double rival, String unit, List<String> details) {
    public Result withDetails(List<String> more) {
        return new Result(
                figure,
                ours,
                rival,
                unit,
                Stream.concat(details.stream(), more.stream()).toList());
    }
}
