package io.tieredstore.benchmarks.ycsb;

import io.tieredstore.benchmarks.harness.Application;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.CpuTime;
import io.tieredstore.benchmarks.harness.Entrant;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Round;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.benchmarks.harness.Schema;
import io.tieredstore.benchmarks.harness.Texts;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.HdrHistogram.Histogram;
import site.ycsb.Utils;
import site.ycsb.workloads.CoreWorkload;

/** YCSB's core workloads on 32 threads, with warm caches. */
public enum Workload implements Row {
    A("readproportion=0.5", "updateproportion=0.5"),
    B("readproportion=0.95", "updateproportion=0.05"),
    C("readproportion=1", "updateproportion=0"),
    D("readproportion=0.95", "updateproportion=0", "insertproportion=0.05", "requestdistribution=latest"),
    F("readproportion=0.5", "updateproportion=0", "readmodifywriteproportion=0.5");

    private static final int THREADS = 32;
    private static final List<String> OPERATIONS = List.of("READ", "UPDATE", "INSERT", "READ-MODIFY-WRITE");

    private final String mix;

    Workload(String... mix) {
        this.mix = String.join(" ", mix);
    }

    @Override
    public Result run(Bench bench) throws Exception {
        SplittableRandom random = bench.random("users");
        List<User> users = LongStream.range(0, bench.settings().posts())
                .mapToObj(number -> User.of(
                        "user" + Utils.hash(number),
                        User.FIELDS.stream()
                                .map(field -> Texts.of(User.FIELD_BYTES, random))
                                .toList(),
                        null))
                .toList();
        List<String> ids = users.stream().map(User::id).toList();
        Schema schema = bench.newSchema();
        Application application = bench.start(schema, UserRepository.class);
        UserRepository repository = application.get(UserRepository.class);
        repository.insertAll(users);
        application.awaitDatabus();
        repository.findAllById(ids);

        Schema rivalSchema = bench.newRivalSchema();
        schema.copyDefinitions(User.TABLE, rivalSchema);
        var rivalRecords = new AtomicLong(users.size());
        var ourRecords = new AtomicLong(users.size());
        var latencies = new LinkedHashMap<String, String>();
        Result result = bench.race(
                entrant(new OurStack(application, repository), ourRecords, latencies),
                RivalStack.variants(bench, rivalSchema, users, THREADS).stream()
                        .map(stack -> entrant(stack, rivalRecords, latencies))
                        .toList());
        Bench.check(schema.count(User.TABLE) == ourRecords.get(), "Records are missing");
        Bench.check(rivalSchema.count(User.TABLE) == rivalRecords.get(), "The rival's records are missing");
        List<User> cached = repository.findAllById(ids);
        Bench.check(
                cached.size() == ids.size()
                        && repository.scan().collect(Collectors.toSet()).containsAll(cached),
                "The caches differ from MySQL");
        return result.withDetails(List.copyOf(latencies.values()));
    }

    /** Keeps the percentiles of each stack's last round in {@code latencies}. */
    private Entrant entrant(Stack stack, AtomicLong records, Map<String, String> latencies) {
        return new Entrant(stack.name(), (length, seed) -> {
            var properties = new ArrayList<>(List.of(
                    "workload=" + CoreWorkload.class.getName(),
                    "threadcount=" + THREADS,
                    "recordcount=" + records,
                    "operationcount=" + Integer.MAX_VALUE,
                    "maxexecutiontime=" + Math.max(1, length.toSeconds()),
                    "requestdistribution=zipfian",
                    "hdrhistogram.percentiles=50,99"));
            properties.addAll(List.of(mix.split(" ", -1)));
            Binding.NEXT.set(stack);
            CpuTime before = CpuTime.now();
            Map<String, Double> report = Report.ofRun(properties);
            long ended = System.nanoTime();
            Binding.NEXT.set(null);
            stack.settle();
            ToDoubleFunction<String> figure = name -> report.getOrDefault(name, 0.0);
            report.keySet()
                    .forEach(name -> Bench.check(
                            !name.contains("Return=") || name.endsWith("=OK"), stack.name() + " gave " + name));
            records.addAndGet((long) figure.applyAsDouble("INSERT Operations"));
            latencies.put(
                    stack.name(),
                    OPERATIONS.stream()
                            .filter(operation -> report.containsKey(operation + " Operations"))
                            .map(operation -> "%s p50 %.0f us, p99 %.0f us"
                                    .formatted(
                                            operation,
                                            figure.applyAsDouble(operation + " 50thPercentileLatency(us)"),
                                            figure.applyAsDouble(operation + " 99thPercentileLatency(us)")))
                            .collect(Collectors.joining("; ", stack.name() + ", last round: ", "")));
            double millis = figure.applyAsDouble("OVERALL RunTime(ms)");
            return new Round(
                    (long) (figure.applyAsDouble("OVERALL Throughput(ops/sec)") * millis / 1e3),
                    (long) (millis * 1e6),
                    System.nanoTime() - ended,
                    new Histogram(2),
                    CpuTime.now().since(before));
        });
    }
}
