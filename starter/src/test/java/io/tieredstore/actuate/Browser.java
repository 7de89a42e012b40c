package io.tieredstore.actuate;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** A headless Chromium that can reach only this machine. With {@code -Dconsole.screenshots=folder} it leaves pictures. */
final class Browser implements AutoCloseable {

    private final ChromeDriver driver;

    /** Skips the test if there is no browser. In CI it fails instead. */
    Browser() {
        var options = new ChromeOptions()
                .setBinary(onPath("chromium", "chromium-browser", "google-chrome"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--disable-dev-shm-usage",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        if ("root".equals(System.getProperty("user.name"))) {
            // It does not start otherwise.
            options.addArguments("--no-sandbox");
        }
        options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "ALL"));
        this.driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver"))
                        .build(),
                options);
        emulate(1280, 800, "light");
    }

    private static File onPath(String... names) {
        Optional<File> found = Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .flatMap(folder -> Stream.of(names).map(name -> new File(folder, name)))
                .filter(File::canExecute)
                .findFirst();
        assertThat(found.isPresent() || !"true".equals(System.getenv("CI")))
                .as("CI must install " + names[0])
                .isTrue();
        assumeTrue(found.isPresent(), names[0] + " is not on the PATH");
        return found.orElseThrow();
    }

    void emulate(int width, int height, String colours) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", colours))));
    }

    void open(String url) {
        driver.get(url);
    }

    void forgetCookies() {
        driver.executeCdpCommand("Network.clearBrowserCookies", Map.of());
    }

    /** The page redraws itself, so an element may have to be found again. */
    private void act(By what, Consumer<WebElement> action) {
        eventually()
                .atMost(Duration.ofSeconds(10))
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .alias(what.toString())
                .untilAsserted(() -> action.accept(driver.findElement(what)));
    }

    void goTo(String page) {
        act(By.linkText(page), WebElement::click);
    }

    /** Presses the button, in the dialog if one is open. */
    void press(String label) {
        String button = "//button[.='" + label + "' and not(@disabled)]";
        act(By.xpath("//dialog[@open]" + button + " | " + button + "[not(//dialog[@open])]"), WebElement::click);
    }

    void pressInRow(String firstCell, String label) {
        act(By.xpath("//tr[td[1]='" + firstCell + "']//button[.='" + label + "']"), WebElement::click);
    }

    void type(String field, String text) {
        act(By.cssSelector("input[name=" + field + "]"), input -> {
            input.clear();
            input.sendKeys(text);
        });
    }

    void choose(String field, String option) {
        act(By.xpath("//select[@name='" + field + "']/option[.='" + option + "']"), WebElement::click);
    }

    void awaitText(String selector, String... texts) {
        eventually()
                .atMost(Duration.ofSeconds(20))
                .pollInterval(Duration.ofMillis(100))
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(() -> assertThat(text(selector))
                        .as("with the message '%s'", text("#toast"))
                        .contains(texts));
    }

    String text(String selector) {
        return driver.findElement(By.cssSelector(selector)).getText();
    }

    List<WebElement> all(String selector) {
        return driver.findElements(By.cssSelector(selector));
    }

    Object evaluate(String expression) {
        return driver.executeScript("return " + expression);
    }

    /** Script errors and breaches of the policy since the last call. Refused requests are shown on the page instead. */
    List<String> errors() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .filter(entry -> entry.getLevel().intValue() >= Level.WARNING.intValue())
                .map(LogEntry::getMessage)
                .filter(message -> !message.contains("Failed to load resource"))
                .toList();
    }

    void screenshot(String name) throws IOException {
        String folder = System.getProperty("console.screenshots");
        if (folder != null) {
            Files.write(
                    Files.createDirectories(Path.of(folder)).resolve(name + ".png"),
                    driver.getScreenshotAs(OutputType.BYTES));
        }
    }

    @Override
    public void close() {
        driver.quit();
    }
}
