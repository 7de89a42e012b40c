package io.tieredstore.ops;

import java.util.List;
import java.util.stream.Stream;

/**
 * What a task would do as things are now.
 *
 * @param rows an estimate of how many it goes through
 * @param needsApproval whether it could lose data, and so waits until somebody approves it
 */
public record Plan(String summary, List<String> steps, long rows, boolean needsApproval) {

    private static final int MAX_STEPS = 200;

    public Plan {
        if (steps.size() > MAX_STEPS) {
            steps = Stream.concat(
                            steps.stream().limit(MAX_STEPS - 1),
                            Stream.of("And " + (steps.size() - MAX_STEPS + 1) + " more"))
                    .toList();
        }
    }
}
