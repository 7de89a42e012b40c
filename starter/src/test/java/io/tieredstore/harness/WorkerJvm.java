package io.tieredstore.harness;

import io.tieredstore.harness.Worker.Message;
import io.tieredstore.testing.Servers;
import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The driver's handle on one {@link Worker}, through all its restarts. */
public final class WorkerJvm {
    private static final int START_ATTEMPTS = 4;
    private static final Duration COMMAND_LIMIT = Duration.ofMinutes(2);

    /** One process, and the commands that it has yet to answer. */
    private record Life(
            Process process, ObjectOutputStream commands, Map<Integer, CompletableFuture<Object>> answers) {}

    private final int number;
    private final Path directory;
    private final Supplier<WorkerSettings> settings;
    private final AtomicInteger commands = new AtomicInteger();
    private volatile Life life;

    WorkerJvm(int number, Path directory, Supplier<WorkerSettings> settings) {
        this.number = number;
        this.directory = directory;
        this.settings = settings;
        setClock(Duration.ZERO);
    }

    /** Runs a command beside the load. The future fails if the command does, or if the JVM dies first. */
    @SuppressWarnings("unchecked") // The answer is the command's own result.
    public <R> CompletableFuture<R> send(Command<R> command) {
        int sent = commands.incrementAndGet();
        return (CompletableFuture<R>) exchange(life, sent, new Message(sent, command));
    }

    public <R> R call(Command<R> command) {
        return send(command).join();
    }

    /** Starts the JVM and its load, after {@link #kill} or {@link #stop}. */
    public void start() {
        boot();
        load();
    }

    /** As {@code kill -9} does. */
    public void kill() {
        Life current = life;
        if (current != null) {
            current.process().destroyForcibly().onExit().join();
            // What libfaketime removes at an orderly exit.
            Stream.of("faketime_shm_", "sem.faketime_sem_")
                    .forEach(name -> new File("/dev/shm", name + pid()).delete());
        }
    }

    /** Lets its calls end, and closes the application. */
    public void stop() {
        rest();
        call(worker -> {
            worker.instance().close();
            return null;
        });
        kill();
    }

    public long pid() {
        return life.process().pid();
    }

    // An application does not start while a database is down, which another fault may be causing.
    void boot() {
        for (int attempt = 1; ; attempt++) {
            kill();
            try {
                launch();
                return;
            } catch (IOException | CompletionException e) {
                if (attempt == START_ATTEMPTS) {
                    throw new IllegalStateException(this + " does not start; see " + log(), e);
                }
            }
        }
    }

    void load() {
        call(worker -> {
            worker.workload().start();
            return null;
        });
    }

    void rest() {
        call(worker -> {
            worker.workload().rest();
            return null;
        });
    }

    /** Sets the JVM's wall clock apart from the machine's, within a second or two. Its monotonic clock is left alone. */
    void setClock(Duration offset) {
        try {
            Path next = Files.writeString(
                    directory.resolve("clock-" + number + ".next"), "%+d".formatted(offset.toSeconds()));
            Files.move(next, clock(), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void launch() throws IOException {
        var builder = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xms256m",
                        "-Xmx512m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:-UsePerfData",
                        "-XX:+DisplayVMOutputToStderr",
                        Worker.class.getName())
                .redirectError(ProcessBuilder.Redirect.appendTo(log().toFile()));
        builder.environment()
                .putAll(Map.of(
                        "CLASSPATH",
                                Mutation.classesIn(directory)
                                        + File.pathSeparator
                                        + System.getProperty("java.class.path"),
                        "LD_PRELOAD", libfaketime().toString(),
                        "FAKETIME_TIMESTAMP_FILE", clock().toString(),
                        "FAKETIME_CACHE_DURATION", "1",
                        "FAKETIME_DONT_FAKE_MONOTONIC", "1",
                        "FAKETIME_FORCE_MONOTONIC_FIX", "0",
                        "NO_FAKE_STAT", "1"));
        Process process = builder.start();
        var born = new Life(process, new ObjectOutputStream(process.getOutputStream()), new ConcurrentHashMap<>());
        life = born;
        var reader = new Thread(() -> readAnswers(born), toString());
        reader.setDaemon(true);
        reader.start();
        exchange(born, 0, settings.get()).join();
    }

    private CompletableFuture<Object> exchange(Life current, int sent, Object message) {
        var answer = new CompletableFuture<Object>();
        current.answers().put(sent, answer);
        try {
            Worker.send(current.commands(), message);
        } catch (UncheckedIOException e) {
            answer.completeExceptionally(new IllegalStateException(this + " took no command; see " + log(), e));
        }
        return answer.orTimeout(COMMAND_LIMIT.toSeconds(), TimeUnit.SECONDS);
    }

    private void readAnswers(Life current) {
        try (var in = new ObjectInputStream(current.process().getInputStream())) {
            while (in.readObject() instanceof Message message) {
                CompletableFuture<Object> answer = current.answers().remove(message.number());
                if (message.content() instanceof Throwable failure) {
                    answer.completeExceptionally(failure);
                } else {
                    answer.complete(message.content());
                }
            }
        } catch (IOException | ClassNotFoundException e) {
            var ended = new IllegalStateException(this + " has ended; see " + log(), e);
            current.answers().values().forEach(answer -> answer.completeExceptionally(ended));
        }
    }

    static Path libfaketime() {
        return Servers.requiredPath("LIBFAKETIME");
    }

    private Path clock() {
        return directory.resolve("clock-" + number);
    }

    private Path log() {
        return directory.resolve("worker-" + number + ".log");
    }

    @Override
    public String toString() {
        return "worker " + number;
    }
}
