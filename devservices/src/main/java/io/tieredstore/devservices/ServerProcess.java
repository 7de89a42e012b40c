package io.tieredstore.devservices;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Runs a {@link Program} in a {@link Sandbox}, and waits until it answers. */
final class ServerProcess implements LocalServer {

    private final Program program;
    private final Sandbox sandbox;
    private final int port;
    private final List<String> command;
    private final AtomicBoolean closed = new AtomicBoolean();
    private volatile long pid;

    private ServerProcess(Program program, Sandbox sandbox, int port, List<String> command) {
        this.program = program;
        this.sandbox = sandbox;
        this.port = port;
        this.command = command;
    }

    /** Takes over the sandbox, and closes it if the server does not start. */
    static ServerProcess start(Program program, Sandbox sandbox) {
        int port = 0;
        try {
            port = Loopback.reservePort();
            ServerProcess server = new ServerProcess(program, sandbox, port, program.install(sandbox, port));
            server.launch();
            return server;
        } catch (IOException | RuntimeException e) {
            IllegalStateException failure = failure(program, sandbox, e);
            sandbox.close();
            Loopback.releasePort(port);
            throw failure;
        }
    }

    @Override
    public int port() {
        return port;
    }

    @Override
    public long pid() {
        return pid;
    }

    @Override
    public void kill() {
        sandbox.kill();
    }

    @Override
    public synchronized void restart() {
        if (closed.get()) {
            throw new IllegalStateException(program.name() + " has been closed and its data deleted. "
                    + "Use kill() to stop a server that is to be restarted.");
        }
        sandbox.kill();
        try {
            launch();
        } catch (IOException e) {
            sandbox.kill();
            throw failure(program, sandbox, e);
        }
    }

    @Override
    public Path directory() {
        return sandbox.directory();
    }

    @Override
    public void close() {
        sandbox.close();
        if (closed.compareAndSet(false, true)) {
            Loopback.releasePort(port);
        }
    }

    private void launch() throws IOException {
        // Otherwise the other process's answer could be taken for ours.
        if (!Loopback.isFree(port)) {
            throw new IOException("another process has taken port " + port);
        }
        Process process = sandbox.launch(command, Redirect.PIPE);
        pid = process.pid();
        long started = System.nanoTime();
        while (!Sandbox.awaitExit(process, program.probeInterval())) {
            try {
                program.probe(port);
                return;
            } catch (IOException notYet) {
                if (System.nanoTime() - started > Sandbox.START_TIMEOUT.toNanos()) {
                    throw new IOException(
                            "it did not answer on port " + port + " in " + Sandbox.START_TIMEOUT.toSeconds() + " s",
                            notYet);
                }
            }
        }
        throw new IOException(command.get(0) + " exited with status " + process.exitValue());
    }

    private static IllegalStateException failure(Program program, Sandbox sandbox, Exception cause) {
        String tail = sandbox.logTail();
        return new StartException(
                "Could not start " + program.name() + ": " + cause.getMessage() + ".\n"
                        + (tail.isEmpty() ? "" : "Its log ends with:\n" + tail.indent(4)),
                program.remedy(),
                cause);
    }
}
