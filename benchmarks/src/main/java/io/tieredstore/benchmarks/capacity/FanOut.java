package io.tieredstore.benchmarks.capacity;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.Numbers;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Round;
import io.tieredstore.benchmarks.harness.Row;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Redis's time to pass a message as long as a notice to each of 100 subscribers, which stand for instances. */
public final class FanOut implements Row {

    private static final int SUBSCRIBERS = 100;
    private static final String CHANNEL = "t:0123456789abcdef:notices";
    private static final String NOTICE = "n".repeat(32);

    @Override
    public Result run(Bench bench) {
        RedisClient client = bench.own(
                RedisClient.create(RedisURI.create(Bench.HOST, bench.redis().port())));
        var received = new Semaphore(0);
        for (int i = 0; i < SUBSCRIBERS; i++) {
            var subscriber = client.connectPubSub();
            subscriber.addListener(new RedisPubSubAdapter<>() {
                @Override
                public void message(String channel, String message) {
                    received.release();
                }
            });
            subscriber.sync().subscribe(CHANNEL);
        }
        var publisher = client.connect().sync();
        // Waiting for the deliveries keeps Redis from buffering without end.
        Contender publishing = Contender.of("Lettuce PUBLISH", random -> {
            Bench.check(publisher.publish(CHANNEL, NOTICE) == SUBSCRIBERS, "A subscriber is missing");
            Bench.check(received.tryAcquire(SUBSCRIBERS, 30, TimeUnit.SECONDS), "A notice is missing");
        });
        Duration length = bench.settings().round().multipliedBy(bench.settings().rounds());
        publishing.repeat(SUBSCRIBERS, length, 0);
        Round round = publishing.repeat(SUBSCRIBERS, length, 0);
        double micros = round.cpu().nanos().getOrDefault("redis-server", 0L) / 1e3 / round.operations();
        return new Result(
                micros,
                micros,
                null,
                "us",
                List.of(Numbers.plain(round.perSecond()) + " notices/s; "
                        + round.cpu().perOperation(round.operations())));
    }
}
