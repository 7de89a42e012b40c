package io.tieredstore.devservices;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs a JVM that has a process group of its own and lacks Testcontainers, and ends it as a user would. */
@EnabledOnOs(OS.LINUX)
class ChildJvmTest {

    private static final Duration PATIENCE = Duration.ofSeconds(90);

    @TempDir
    private Path temporary;

    @TempDir
    private Path logs;

    private Process child;

    @AfterEach
    void endChild() throws InterruptedException {
        child.destroyForcibly().waitFor();
    }

    @ParameterizedTest
    @ValueSource(strings = {"INT", "TERM"})
    void serversOutlastBeansButNotJvm(String signal) throws Exception {
        launch();
        List<ProcessHandle> servers = awaitServers();
        assertThat(servers).hasSize(2);

        signalGroup(signal);

        assertThat(output()).contains(ChildApplication.WROTE);
        assertThat(servers).noneMatch(ChildJvmTest::isRunning);
        assertThat(temporary).isEmptyDirectory();
    }

    @Test
    void ctrlCDuringStartUpLeavesNothing() throws Exception {
        launch();
        await().atMost(PATIENCE).until(() -> output().contains("Started Redis"));
        List<ProcessHandle> processes = child.children().toList();

        signalGroup("INT");

        awaitCleanUp(processes);
    }

    @Test
    void plainServerStopsWithJvm() throws Exception {
        launch(ChildApplication.PLAIN);
        List<ProcessHandle> servers = awaitServers();
        assertThat(servers).hasSize(1);

        signalGroup("TERM");

        assertThat(servers).noneMatch(ChildJvmTest::isRunning);
        assertThat(temporary).isEmptyDirectory();
    }

    @Test
    void watchdogCleansUpAfterKilledJvm() throws Exception {
        launch(ChildApplication.PLAIN);
        assertThat(awaitServers()).hasSize(1);
        List<ProcessHandle> processes = child.children().toList();

        signalGroup("KILL");

        awaitCleanUp(processes);
    }

    @Test
    void absentTestcontainersIsNamed() throws Exception {
        launch("--tiered.devservices.testcontainers=true");

        awaitExit();

        assertThat(output()).contains("Add the dependency org.testcontainers:testcontainers");
        assertThat(temporary).isEmptyDirectory();
    }

    private void launch(String... arguments) throws IOException {
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !entry.contains("/org/testcontainers/") && !entry.contains("/docker-java/"))
                .collect(Collectors.joining(File.pathSeparator));
        List<String> command = new ArrayList<>(List.of(
                "setsid",
                // A build that runs in the background passes on an ignored SIGINT, and the JVM would leave it so.
                "env",
                "--default-signal=INT",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + temporary,
                "-cp",
                classPath,
                ChildApplication.class.getName()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(logs.resolve("child.log").toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("TIERED_") || name.startsWith("SPRING_"));
        child = builder.start();
    }

    private List<ProcessHandle> awaitServers() throws IOException {
        await().atMost(PATIENCE).until(() -> output().contains(ChildApplication.READY) || !child.isAlive());
        assertThat(output()).contains(ChildApplication.READY);
        return child.children()
                .filter(process -> process.info().command().orElse("").startsWith(temporary.toString()))
                .toList();
    }

    /** Signals the child's whole process group, as a terminal does. */
    private void signalGroup(String signal) throws Exception {
        Process kill = new ProcessBuilder("sh", "-c", "kill -s " + signal + " -- -" + child.pid()).start();
        assertThat(kill.waitFor()).isZero();
        awaitExit();
    }

    private void awaitExit() throws InterruptedException {
        assertThat(child.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
    }

    private void awaitCleanUp(List<ProcessHandle> processes) {
        await().untilAsserted(() -> {
            assertThat(processes).noneMatch(ChildJvmTest::isRunning);
            assertThat(temporary).isEmptyDirectory();
        });
    }

    private String output() throws IOException {
        return Files.readString(logs.resolve("child.log"));
    }

    /** An orphan that has ended counts as alive until it is reaped, which in a container may be never. */
    private static boolean isRunning(ProcessHandle process) {
        return process.isAlive() && process.info().command().isPresent();
    }
}
