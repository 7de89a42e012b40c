package io.tieredstore.testing;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.StatusOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.tieredstore.devservices.LocalServer;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Plain Redis commands that the library knows nothing of. Each character of a string is one byte. */
public final class RedisAdmin {

    private static final RedisClient CLIENT = RedisClient.create();

    private RedisAdmin() {}

    public static <T> T on(LocalServer server, Function<RedisCommands<String, String>, T> commands) {
        return on(server, null, commands);
    }

    public static <T> T on(LocalServer server, String password, Function<RedisCommands<String, String>, T> commands) {
        RedisURI uri = RedisURI.create("127.0.0.1", server.port());
        Optional.ofNullable(password).ifPresent(uri::setAuthentication);
        try (var connection = CLIENT.connect(new StringCodec(StandardCharsets.ISO_8859_1), uri)) {
            return commands.apply(connection.sync());
        }
    }

    /** Any command that answers with a status. */
    public static void run(LocalServer server, String password, CommandType command, Object... words) {
        var arguments = new CommandArgs<>(StringCodec.UTF8);
        Stream.of(words).forEach(word -> arguments.add(word.toString()));
        on(server, password, redis -> redis.dispatch(command, new StatusOutput<>(StringCodec.UTF8), arguments));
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
