package io.tieredstore.devservices;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.FileSystemUtils;

/**
 * A temporary directory and the one process that runs in it, neither of which survives the JVM.
 *
 * <p>A terminal sends Ctrl-C to a whole process group, which would stop a server while the application still writes
 * to it, so each process gets a group of its own. Nothing would then end it if the JVM were killed. A small shell, the
 * watchdog, covers that: it reads process ids from a pipe, and when the pipe closes, as it does however the JVM ends,
 * it kills the last one and removes the directory. Windows has neither measure.
 */
final class Sandbox implements AutoCloseable {

    static final Duration START_TIMEOUT = Duration.ofMinutes(2);

    private static final Log log = LogFactory.getLog(Sandbox.class);
    private static final boolean POSIX = File.separatorChar == '/';
    private static final List<String> OWN_GROUP = ownGroupPrefix();
    private static final int TAIL_LINES = 20;
    private static final String WATCHDOG = """
            trap '' HUP INT TERM
            pid=
            while read -r line; do pid=$line; done
            if [ -n "$pid" ]; then kill -s KILL -- "-$pid" || kill -s KILL "$pid"; fi
            rm -rf "$1" || { sleep 1; rm -rf "$1"; }
            """;

    private final Path directory;
    private final @Nullable Process watchdog;
    private @Nullable Process running;
    private @Nullable Thread shutdownHook;
    private boolean closed;

    Sandbox(String name) {
        try {
            directory = Files.createTempDirectory("tiered-" + name.toLowerCase(Locale.ROOT) + "-")
                    .toAbsolutePath();
            watchdog = POSIX ? startWatchdog(directory) : null;
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "Could not set up a directory for " + name + ". Point java.io.tmpdir at a writable one.", e);
        }
    }

    Path directory() {
        return directory;
    }

    synchronized void closeAtShutdown() {
        shutdownHook = new Thread(this::close, "tiered-devservices-shutdown");
        Runtime.getRuntime().addShutdownHook(shutdownHook);
    }

    /** Starts a process in place of the running one, with its output in the log. */
    synchronized Process launch(List<String> command, Redirect input) throws IOException {
        if (closed) {
            throw new IOException("it has been closed");
        }
        kill();
        Process process = inOwnGroup(command)
                .directory(directory.toFile())
                .redirectInput(input)
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(logFile().toFile()))
                .start();
        running = process;
        watch(Long.toString(process.pid()));
        var unused = process.onExit().thenAccept(this::forget);
        process.getOutputStream().close();
        return process;
    }

    /** Runs a step of the installation to its end. */
    void run(List<String> command, Redirect input) throws IOException {
        Process process = launch(command, input);
        if (!awaitExit(process, START_TIMEOUT)) {
            throw new IOException(command.get(0) + " did not finish in " + START_TIMEOUT.toSeconds() + " s");
        }
        if (process.exitValue() != 0) {
            throw new IOException(command.get(0) + " exited with status " + process.exitValue());
        }
    }

    synchronized void kill() {
        Process process = running;
        if (process == null) {
            return;
        }
        List<ProcessHandle> children = process.descendants().toList();
        process.destroyForcibly();
        children.forEach(ProcessHandle::destroyForcibly);
        awaitDeath(process);
        forget(process);
    }

    /** The last lines that the processes wrote. */
    String logTail() {
        try {
            List<String> lines =
                    new String(Files.readAllBytes(logFile()), UTF_8).lines().toList();
            return lines.stream().skip(Math.max(0, lines.size() - TAIL_LINES)).collect(Collectors.joining("\n"));
        } catch (IOException nothingRan) {
            return "";
        }
    }

    /** Kills without asking first, since a clean shutdown would only save data that is about to be deleted. */
    @Override
    public synchronized void close() {
        if (closed) {
            return;
        }
        closed = true;
        kill();
        try {
            try {
                FileSystemUtils.deleteRecursively(directory);
            } finally {
                if (watchdog != null) {
                    watchdog.getOutputStream().close();
                }
            }
        } catch (IOException e) {
            log.warn("Could not clean up " + directory, e);
        }
        removeShutdownHook();
    }

    static boolean awaitExit(Process process, Duration timeout) throws IOException {
        try {
            return process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("the wait for it was interrupted", e);
        }
    }

    /** Not {@code onExit().join()}, which needs a thread of the common pool, and those may be waiting for our lock. */
    private static void awaitDeath(Process process) {
        boolean interrupted = false;
        while (process.isAlive()) {
            try {
                process.waitFor();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    Path logFile() {
        return directory.resolve("server.log");
    }

    /** Keeps the watchdog from killing an id that the system may give to another process. */
    private synchronized void forget(Process ended) {
        if (ended.equals(running)) {
            running = null;
            watch("");
        }
    }

    private void watch(String pid) {
        if (watchdog == null) {
            return;
        }
        try {
            watchdog.getOutputStream().write((pid + "\n").getBytes(US_ASCII));
            watchdog.getOutputStream().flush();
        } catch (IOException e) {
            log.warn("The watchdog of " + directory + " is gone: killing this JVM would leave the server running", e);
        }
    }

    private void removeShutdownHook() {
        if (shutdownHook == null) {
            return;
        }
        try {
            Runtime.getRuntime().removeShutdownHook(shutdownHook);
        } catch (IllegalStateException shuttingDown) {
            // The hook has been started, and finds nothing left to do.
        }
    }

    private static Process startWatchdog(Path directory) throws IOException {
        return inOwnGroup(List.of("/bin/sh", "-c", WATCHDOG, "tiered-watchdog", directory.toString()))
                .redirectErrorStream(true)
                .redirectOutput(Redirect.DISCARD)
                .start();
    }

    private static ProcessBuilder inOwnGroup(List<String> command) {
        List<String> whole = new ArrayList<>(OWN_GROUP);
        whole.addAll(command);
        return new ProcessBuilder(whole);
    }

    /** Both helpers replace themselves with the command, so the process id is the server's. macOS has only Perl. */
    private static List<String> ownGroupPrefix() {
        return systemTool("setsid")
                .map(setsid -> List.of(setsid))
                .or(() -> systemTool("perl").map(perl -> List.of(perl, "-e", "setpgrp; exec @ARGV or die $!")))
                .orElse(List.of());
    }

    private static Optional<String> systemTool(String name) {
        return Stream.of("/usr/bin/" + name, "/bin/" + name)
                .filter(tool -> POSIX && Files.isExecutable(Path.of(tool)))
                .findFirst();
    }
}
