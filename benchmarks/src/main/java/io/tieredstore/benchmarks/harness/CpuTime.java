package io.tieredstore.benchmarks.harness;

import io.tieredstore.support.Waits;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The processor time that this JVM and the servers which it has started have used, in nanoseconds by program. */
public record CpuTime(Map<String, Long> nanos) {
    public static final String JVM = "this JVM";
    static final CpuTime NONE = new CpuTime(Map.of());

    public static CpuTime now() {
        var nanos = new TreeMap<String, Long>();
        nanos.put(JVM, of(ProcessHandle.current().info()));
        ProcessHandle.current()
                .descendants()
                .map(ProcessHandle::info)
                .forEach(info -> info.command()
                        .ifPresent(command ->
                                nanos.merge(Path.of(command).getFileName().toString(), of(info), Long::sum)));
        return new CpuTime(nanos);
    }

    /** Returns once this JVM is nearly idle, or after ten seconds. */
    public static void awaitIdle() {
        Duration step = Duration.ofMillis(50);
        for (int steps = 0; steps < 200; steps++) {
            long before = of(ProcessHandle.current().info());
            Waits.pause(step);
            if (of(ProcessHandle.current().info()) - before < step.toNanos() / 3) {
                return;
            }
        }
    }

    private static long of(ProcessHandle.Info process) {
        return process.totalCpuDuration().orElse(Duration.ZERO).toNanos();
    }

    public CpuTime since(CpuTime earlier) {
        return add(earlier, -1);
    }

    CpuTime plus(CpuTime other) {
        return add(other, 1);
    }

    private CpuTime add(CpuTime other, int sign) {
        var sum = new TreeMap<>(nanos);
        other.nanos.forEach((program, time) -> sum.merge(program, sign * time, Long::sum));
        return new CpuTime(sum);
    }

    /** Leaves out the programs that only idled. */
    public String perOperation(long operations) {
        long total = nanos.values().stream().mapToLong(Long::longValue).sum();
        return nanos.entrySet().stream()
                .filter(program -> program.getValue() > total / 50)
                .map(program -> program.getKey() + " " + Numbers.plain(program.getValue() / 1e3 / operations))
                .collect(Collectors.joining(", ", "CPU us each: ", ""));
    }
}
