package io.tieredstore.testing;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** An instance in a JVM of its own, which a test can kill or pause. */
public final class ChildInstance {

    private ChildInstance() {}

    /** {@code main} passes its arguments to {@link #run}. */
    public static Process start(Class<?> main, Instance.Builder application, Path log) throws IOException {
        var command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
        application.properties().forEach((name, value) -> command.addAll(List.of(name, value)));
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    public static void run(Instance.Builder application, String[] arguments) throws IOException {
        for (int i = 0; i < arguments.length; i += 2) {
            application.with(arguments[i], arguments[i + 1]);
        }
        Instance instance = application.start();
        // Ends with its parent, at the latest.
        System.in.readAllBytes();
        instance.close();
    }
}
