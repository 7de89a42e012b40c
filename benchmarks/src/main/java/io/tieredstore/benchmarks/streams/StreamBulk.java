package io.tieredstore.benchmarks.streams;

import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.repository.StreamRepository;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** {@code appendAll} of 50,000 messages at a time, on one thread. */
public final class StreamBulk implements Row {
    private static final int MESSAGES = 50_000;

    @Override
    public Result run(Bench bench) throws IOException {
        var hbase = new PlainHBase(bench);
        return new OurStreams(bench, hbase.quorum())
                .race(
                        1,
                        MESSAGES,
                        StreamBulk::appendAll,
                        List.of(hbase.bufferedMutator(MESSAGES, 2), hbase.bufferedMutator(MESSAGES, 8)));
    }

    private static <M> void appendAll(StreamRepository<M> repository, Supplier<M> messages) {
        repository.appendAll(Stream.generate(messages).limit(MESSAGES));
    }
}
