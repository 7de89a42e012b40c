package io.tieredstore.devservices;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Redis, as durable as counters and membership need it to be. */
final class RedisProgram implements Program {

    static final List<String> DURABILITY = List.of("--appendonly", "yes", "--maxmemory-policy", "noeviction");

    private final @Nullable Path binary;
    private final List<String> extraArgs;

    RedisProgram(@Nullable Path binary, List<String> extraArgs) {
        this.binary = binary;
        this.extraArgs = Program.withoutPort(extraArgs, "--port( .*)?");
    }

    @Override
    public String name() {
        return "Redis";
    }

    @Override
    public List<String> install(Sandbox sandbox, int port) throws IOException {
        Path redis = binary == null ? EmbeddedBinaries.redis(sandbox.directory()) : Program.executable(binary);
        List<String> command = new ArrayList<>(
                List.of(redis.toString(), "--bind", Loopback.HOST, "--port", Integer.toString(port), "--save", ""));
        command.addAll(DURABILITY);
        command.addAll(extraArgs);
        return command;
    }

    @Override
    public void probe(int port) throws IOException {
        // Not -LOADING, the reply while it reads its data back.
        Loopback.expectReply(port, "PING", "+PONG", "-NOAUTH");
    }

    @Override
    public String remedy() {
        return binary == null
                ? "The embedded Redis needs a java.io.tmpdir that allows executables. To use another server, set "
                        + "tiered.devservices.redis-server or spring.data.redis.host."
                : "Check the arguments, and that tiered.devservices.redis-server is a redis-server binary. "
                        + "Without that property the embedded Redis is used.";
    }
}
