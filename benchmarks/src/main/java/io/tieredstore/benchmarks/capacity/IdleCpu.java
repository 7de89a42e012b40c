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

    private static final Duration WINDOW = Duration.ofMinutes(1);
    private static final int WINDOWS = 16;

    @Override
    public Result run(Bench bench) throws IOException {
        Peer peer = bench.startPeer(bench.newSchema(), PostRepository.class, Idler.class);
        var percentages = new ArrayList<Double>();
        peer.send("");
        long before = Long.parseLong(peer.receive());
        for (int window = 0; window < WINDOWS; window++) {
            Waits.pause(WINDOW);
            peer.send("");
            long used = Long.parseLong(peer.receive());
            percentages.add(100.0 * (used - before) / WINDOW.toNanos());
            before = used;
        }
        // The compiler works for minutes on tasks that run a few times a second.
        double mean = percentages.stream()
                .skip(WINDOWS / 2)
                .mapToDouble(Double::doubleValue)
                .average()
                .orElseThrow();
        return new Result(
                mean,
                mean,
                null,
                "%",
                List.of("minute by minute: "
                        + percentages.stream().map(Numbers::plain).toList()));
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
