package io.tieredstore.sample.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.os.ExecutableFinder;

/** A headless browser that can reach only this machine. With {@code -Ddemo.screenshots=folder} it leaves pictures. */
final class Chromium extends ChromeDriver {

    Chromium() {
        super(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(program("chromedriver"))
                        .build(),
                options());
    }

    private static ChromeOptions options() {
        var options = new ChromeOptions()
                .setBinary(program("chromium"))
                .addArguments(
                        "--headless", "--disable-gpu", "--disable-quic", "--disable-dev-shm-usage", "--no-first-run")
                .addArguments("--disable-background-networking", "--disable-component-update", "--disable-sync")
                .addArguments("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "ALL"));
        // As root, it does not start with its sandbox.
        return "root".equals(System.getProperty("user.name")) ? options.addArguments("--no-sandbox") : options;
    }

    /** Skips the test if it is missing, except in CI. */
    private static File program(String name) {
        String path = new ExecutableFinder().find(name);
        assumeTrue(path != null || "true".equals(System.getenv("CI")), name + " is not on the PATH");
        assertThat(path).as("CI must install " + name).isNotNull();
        return new File(path);
    }

    void emulate(int width, int height, String colours) {
        executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", width < 600));
        executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", colours))));
    }

    /** Failed requests, script errors and breaches of the policy since the last call. */
    List<String> errors() {
        return manage().logs().get(LogType.BROWSER).getAll().stream()
                .filter(entry -> entry.getLevel().equals(Level.SEVERE))
                .map(LogEntry::getMessage)
                .toList();
    }

    void screenshot(String name) throws IOException {
        String folder = System.getProperty("demo.screenshots");
        if (folder != null) {
            Files.write(
                    Files.createDirectories(Path.of(folder)).resolve(name + ".png"), getScreenshotAs(OutputType.BYTES));
        }
    }
}
