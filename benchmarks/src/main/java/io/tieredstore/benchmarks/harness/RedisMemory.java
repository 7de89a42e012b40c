package io.tieredstore.benchmarks.harness;

import static java.util.Objects.requireNonNull;

import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.Properties;
import java.util.function.ToLongFunction;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;

/** How much a row's Redis has grown: all that it has allocated, less the buffers of its clients and its log. */
public final class RedisMemory {
    /** Redis counts a client's buffers late, and trims them only when it has been idle. */
    private static final Duration UNTIL_BUFFERS_SHRINK = Duration.ofSeconds(7);

    private final RedisConnectionFactory connections;
    private final long atStart;

    public RedisMemory(RedisConnectionFactory connections) {
        this.connections = connections;
        this.atStart = used();
    }

    public long growth() {
        return used() - atStart;
    }

    private long used() {
        Waits.pause(UNTIL_BUFFERS_SHRINK);
        try (RedisConnection connection = connections.getConnection()) {
            Properties info = requireNonNull(connection.serverCommands().info("memory"));
            ToLongFunction<String> figure = name -> Long.parseLong(info.getProperty(name));
            return figure.applyAsLong("used_memory")
                    - figure.applyAsLong("mem_aof_buffer")
                    - figure.applyAsLong("mem_clients_normal");
        }
    }
}
