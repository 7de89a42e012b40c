package io.tieredstore.benchmarks.harness;

import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Other libraries' clients for a row's Redis, with their defaults. They end with the row. */
public final class RedisRivals {
    private RedisRivals() {}

    public static LettuceConnectionFactory springData(Bench bench) {
        var connections = new LettuceConnectionFactory(Bench.HOST, bench.redis().port());
        connections.start();
        bench.<AutoCloseable>own(connections::destroy);
        return connections;
    }

    public static RedissonClient redisson(Bench bench) {
        var config = new Config();
        config.useSingleServer()
                .setAddress("redis://" + Bench.HOST + ":" + bench.redis().port());
        RedissonClient client = Redisson.create(config);
        bench.<AutoCloseable>own(client::shutdown);
        return client;
    }
}
