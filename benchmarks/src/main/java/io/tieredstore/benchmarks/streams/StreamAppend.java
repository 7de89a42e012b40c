package io.tieredstore.benchmarks.streams;

import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.repository.StreamRepository;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;

/** Acknowledged {@code append} on 256 threads. */
public final class StreamAppend implements Row {
    @Override
    public Result run(Bench bench) throws IOException {
        var hbase = new PlainHBase(bench);
        return new OurStreams(bench, hbase.quorum()).race(256, 1, StreamAppend::append, List.of(hbase.onePutEach()));
    }

    private static <M> void append(StreamRepository<M> repository, Supplier<M> messages) {
        repository.append(messages.get());
    }
}
