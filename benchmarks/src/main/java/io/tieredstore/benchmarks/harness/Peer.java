package io.tieredstore.benchmarks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.LoggerFactory;

/** A second instance of the application in a JVM of its own, with this one's options. It answers each line with a line. */
public final class Peer implements AutoCloseable {
    private static final String READY = "ready";

    /** What the peer does. It needs a public constructor that takes the {@link Application} and the {@link Settings}. */
    public interface Role {
        String answer(String request);
    }

    /** A role that begins without waiting for the Databus. */
    public interface Impatient {}

    private final Process process;
    private final PrintWriter requests;
    private final BufferedReader answers;

    Peer(Schema schema, int redisPort, Class<?> repository, Class<? extends Role> role, String... jvmOptions)
            throws IOException {
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of(jvmOptions));
        command.addAll(List.of(
                Peer.class.getName(),
                schema.url(),
                schema.username(),
                schema.password(),
                Integer.toString(redisPort),
                repository.getName(),
                role.getName()));
        var builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        this.process = builder.start();
        this.requests = new PrintWriter(process.outputWriter(UTF_8), true);
        this.answers = process.inputReader(UTF_8);
        Bench.check(receive().equals(READY), "The second JVM did not start");
    }

    public void send(String request) {
        requests.println(request);
    }

    public String receive() {
        try {
            String answer = answers.readLine();
            Bench.check(answer != null, "The second JVM has ended. Its error is above.");
            return requireNonNull(answer);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    /** Ends when its input does, so it never outlives the benchmarks. */
    public static void main(String[] arguments) {
        PrintStream answers = System.out;
        System.setOut(System.err);
        try {
            var application = new Application(
                    new Schema(arguments[0], arguments[1], arguments[2]),
                    Integer.parseInt(arguments[3]),
                    Class.forName(arguments[4]));
            if (!Impatient.class.isAssignableFrom(Class.forName(arguments[5]))) {
                application.awaitDatabus();
            }
            Role role = Class.forName(arguments[5])
                    .asSubclass(Role.class)
                    .getConstructor(Application.class, Settings.class)
                    .newInstance(application, Settings.fromSystemProperties());
            answers.println(READY);
            new BufferedReader(new InputStreamReader(System.in, UTF_8))
                    .lines()
                    .map(role::answer)
                    .forEach(answers::println);
        } catch (ReflectiveOperationException | RuntimeException e) {
            LoggerFactory.getLogger(Peer.class).error("The second JVM failed", e);
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }
}
