package io.tieredstore.devservices;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** What differs between kinds of server. {@link ServerProcess} does the rest. */
interface Program {

    String name();

    /** Puts what the server needs into the sandbox, and returns the command that runs it in the foreground. */
    List<String> install(Sandbox sandbox, int port) throws IOException;

    /** Returns normally if the server is ready for clients. */
    void probe(int port) throws IOException;

    default Duration probeInterval() {
        return Duration.ofMillis(25);
    }

    /** What to try when the server does not start. */
    String remedy();

    /** Makes the path absolute, since servers run in a directory of their own. */
    static Path executable(Path binary) throws IOException {
        if (!Files.isRegularFile(binary) || !Files.isExecutable(binary)) {
            throw new IOException(binary.toAbsolutePath() + " is not an executable file");
        }
        return binary.toAbsolutePath();
    }

    /** Refuses arguments that would move the server away from the port on which it is awaited. */
    static List<String> withoutPort(List<String> extraArgs, String portOption) {
        for (String argument : extraArgs) {
            if (argument.matches(portOption)) {
                throw new IllegalArgumentException("The argument " + argument
                        + " is not allowed, because a free port is chosen. Read it from LocalServer.port().");
            }
        }
        return extraArgs;
    }
}
