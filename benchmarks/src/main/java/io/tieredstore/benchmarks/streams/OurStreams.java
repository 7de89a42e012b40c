package io.tieredstore.benchmarks.streams;

import io.tieredstore.annotation.DeviceStream;
import io.tieredstore.annotation.Json;
import io.tieredstore.benchmarks.harness.Application;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.repository.StreamRepository;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;

/** One application with the same stream in each store. */
public final class OurStreams {
    @DeviceStream(name = "in_hbase", device = "device", time = "at")
    public record InHBase(
            String device, Instant at, String type, @Json String body) {}

    @DeviceStream(name = "in_mysql", device = "device", time = "at")
    public record InMySql(
            String device, Instant at, String type, @Json String body) {}

    public interface HBaseReadings extends StreamRepository<InHBase> {}

    public interface MySqlReadings extends StreamRepository<InMySql> {}

    /** What one call of a row does with a repository. */
    interface Work {
        <M> void run(StreamRepository<M> repository, Supplier<M> messages);
    }

    private final Bench bench;
    private final Application application;

    OurStreams(Bench bench, String quorum) {
        this.bench = bench;
        this.application = bench.start(
                bench.newSchema(),
                HBaseReadings.class,
                "tiered.hbase.quorum=" + quorum,
                "tiered.entities.in_hbase.store=hbase");
    }

    /** Races the HBase store, which gives the figure, and then the MySQL store against the first rival. */
    Result race(int threads, int messagesPerCall, Work work, List<Contender> rivals) {
        Contender hbase = contender("Tiered Store on HBase", application.get(HBaseReadings.class), InHBase::new, work);
        Contender mysql = contender("Tiered Store on MySQL", application.get(MySqlReadings.class), InMySql::new, work);
        Result result = bench.race(threads, hbase.counting(messagesPerCall), rivals);
        return result.withDetails(bench.race(threads, mysql.counting(messagesPerCall), rivals.subList(0, 1))
                .details());
    }

    private <M> Contender contender(String name, StreamRepository<M> repository, Fleet.Maker<M> maker, Work work) {
        var fleet = new Fleet(bench);
        return Contender.of(name, random -> work.run(repository, () -> fleet.next(random, maker)))
                .afterEachRound(() -> {
                    fleet.check(device ->
                            repository.range(device, Instant.MIN, Instant.MAX).count());
                    application.awaitDatabus();
                });
    }
}
