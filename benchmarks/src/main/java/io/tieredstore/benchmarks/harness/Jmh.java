package io.tieredstore.benchmarks.harness;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.HdrHistogram.Histogram;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Lets JMH time the rounds of a race. It does not fork, so that all sides take turns on one data set in one JVM. */
public final class Jmh {

    private Jmh() {}

    /** The rate comes from calls that are not timed singly, and the percentiles from a second, sampled run. */
    public static Entrant entrant(String name, Class<?> benchmarks, String method) {
        String benchmark = Pattern.quote(benchmarks.getName() + "." + method) + "$";
        return new Entrant(name, (length, seed) -> {
            CpuTime before = CpuTime.now();
            double perSecond = run(benchmark, Mode.Throughput, TimeUnit.SECONDS, length)
                    .getPrimaryResult()
                    .getScore();
            CpuTime cpu = CpuTime.now().since(before);
            var latencies = new Histogram(2);
            run(benchmark, Mode.SampleTime, TimeUnit.NANOSECONDS, length.dividedBy(8))
                    .getPrimaryResult()
                    .getStatistics()
                    .getRawData()
                    .forEachRemaining(sample ->
                            latencies.recordValueWithCount(sample.getKey().longValue(), sample.getValue()));
            return new Round((long) (perSecond * length.toNanos() / 1e9), length.toNanos(), 0, latencies, cpu);
        });
    }

    private static RunResult run(String benchmark, Mode mode, TimeUnit unit, Duration length) {
        try {
            return new Runner(new OptionsBuilder()
                            .include(benchmark)
                            .mode(mode)
                            .timeUnit(unit)
                            .forks(0)
                            .warmupIterations(0)
                            .measurementIterations(1)
                            .measurementTime(TimeValue.nanoseconds(length.toNanos()))
                            .shouldFailOnError(true)
                            .verbosity(VerboseMode.SILENT)
                            .build())
                    .runSingle();
        } catch (RunnerException e) {
            throw new IllegalStateException("JMH failed on " + benchmark, e);
        }
    }
}
