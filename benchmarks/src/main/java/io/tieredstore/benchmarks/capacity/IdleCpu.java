package io.tieredstore.benchmarks.capacity;

import io.tieredstore.benchmarks.harness.Application;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Numbers;
import io.tieredstore.benchmarks.harness.Peer;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.benchmarks.harness.Settings;
import io.tieredstore.benchmarks.posts.PostRepository;
import io.tieredstore.support.Waits;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The percentage of a core that an application takes while it leads the Databus and nobody calls it. */
public final class IdleCpu implements Row {

    private static final Duration WINDOW = Duration.ofSeconds(15);

    @Override
    public Result run(Bench bench) throws IOException {
        Peer peer = bench.startPeer(bench.newSchema(), PostRepository.class, Idler.class);
        // The first window is left to the compiler.
        var percentages = new ArrayList<Double>();
        long before = 0;
        for (int window = 0; window < 3; window++) {
            Waits.pause(WINDOW);
            peer.send("");
            long used = Long.parseLong(peer.receive());
            percentages.add(100.0 * (used - before) / WINDOW.toNanos());
            before = used;
        }
        double mean = (percentages.get(1) + percentages.get(2)) / 2;
        return new Result(
                mean,
                mean,
                null,
                "%",
                List.of("in two windows of 15 s: "
                        + percentages.stream().skip(1).map(Numbers::plain).toList()));
    }

    /** Answers with its processor time. */
    public record Idler(Application application, Settings settings) implements Peer.Role {

        @Override
        public String answer(String request) {
            return Long.toString(ProcessHandle.current()
                    .info()
                    .totalCpuDuration()
                    .orElseThrow()
                    .toNanos());
        }
    }
}
