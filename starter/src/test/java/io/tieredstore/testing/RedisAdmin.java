package io.tieredstore.testing;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.StringCodec;
import io.tieredstore.devservices.LocalServer;
import java.nio.charset.StandardCharsets;
import java.util.function.Function;

/** Plain Redis commands that the library knows nothing of. Each character of a string is one byte. */
public final class RedisAdmin {

    private static final RedisClient CLIENT = RedisClient.create();

    private RedisAdmin() {}

    public static <T> T on(LocalServer server, Function<RedisCommands<String, String>, T> commands) {
        try (var connection = CLIENT.connect(
                new StringCodec(StandardCharsets.ISO_8859_1), RedisURI.create("127.0.0.1", server.port()))) {
            return commands.apply(connection.sync());
        }
    }

    /** What Redis says that the keys with this pattern take. */
    public static long bytes(LocalServer server, String pattern) {
        return on(
                server,
                redis -> redis.eval(
                        "local n = 0 for _, key in ipairs(redis.call('KEYS', ARGV[1])) do"
                                + " n = n + redis.call('MEMORY', 'USAGE', key, 'SAMPLES', '0') end return n",
                        io.lettuce.core.ScriptOutputType.INTEGER,
                        new String[0],
                        pattern));
    }
}
