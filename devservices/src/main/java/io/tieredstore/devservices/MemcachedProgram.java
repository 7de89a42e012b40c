package io.tieredstore.devservices;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** memcached, over TCP only. */
final class MemcachedProgram implements Program {

    private final Path binary;
    private final List<String> extraArgs;

    MemcachedProgram(Path binary, List<String> extraArgs) {
        this.binary = binary;
        this.extraArgs = Program.withoutPort(extraArgs, "--port(=.*)?|-p.*");
    }

    @Override
    public String name() {
        return "memcached";
    }

    @Override
    public List<String> install(Sandbox sandbox, int port) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Program.executable(binary).toString(),
                "--listen=" + Loopback.HOST,
                "--port=" + port,
                "--udp-port=0",
                // Without this it refuses to run as root.
                "--user=" + System.getProperty("user.name")));
        command.addAll(extraArgs);
        return command;
    }

    @Override
    public void probe(int port) throws IOException {
        Loopback.expectReply(port, "version", "VERSION");
    }

    @Override
    public String remedy() {
        return "Check the arguments, and that tiered.devservices.memcached is a memcached binary. "
                + "To use a running server, set tiered.memcached.servers.";
    }
}
