package io.tieredstore.sample.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import io.tieredstore.sample.HttpTest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;

/** The demo's page in a real browser. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PageTest extends HttpTest {

    private static Chromium browser;

    @BeforeAll
    static void start() {
        browser = new Chromium();
    }

    @AfterAll
    static void stop() {
        if (browser != null) {
            browser.quit();
        }
    }

    @BeforeEach
    void open() {
        browser.emulate(1200, 900, "light");
        browser.get("http://127.0.0.1:" + port);
        eventually(() -> assertThat(text("#databus")).isEqualTo("Following the binlog"));
        eventually(() -> assertThat(texts("article")).hasSize(8));
    }

    @AfterEach
    void checkThatNothingWentWrong() {
        assertThat(browser.errors()).isEmpty();
    }

    // First, so that its pictures show the page as a visitor finds it.
    @Test
    @Order(1)
    void editBySql_onACachedPost_showsTheCachesFollowing() throws IOException {
        // What was loaded before the Databus followed is loaded once more.
        eventually(() -> {
            press("#refresh");
            eventually(() -> find("#refresh:not([aria-busy])"));
            assertThat(text("article .served")).contains("Caffeine");
        });
        eventually(() ->
                assertThat(text("#reads li")).contains("Your feed", "Redis", "account.require", "follow.followeesOf"));

        press("article .sql");

        eventually(() -> assertThat(text("article .text")).contains("Edited by SQL"));
        assertThat(text(".experiment"))
                .containsSubsequence("before", "Caffeine", "old text", "UPDATE post_", "MySQL", "new text");
        assertThat(text(".delay")).matches("[\\d.]+ [mµ]s");
        browser.screenshot("light");
        browser.emulate(1200, 1100, "dark");
        assertThat(find("body").getCssValue("background-color")).isEqualTo("rgba(16, 20, 27, 1)");
        browser.screenshot("dark");
        browser.emulate(340, 900, "dark");
        assertThat(browser.executeScript("return document.documentElement.scrollWidth"))
                .isEqualTo(340L);
        browser.screenshot("phone");
        browser.executeScript("scrollTo(0, 1e6)");
        browser.screenshot("phone-end");
    }

    @Test
    void post_withMarkupByKeyboardAlone_staysText() {
        String markup = "<img src=x onerror=\"document.title='run'\"><b>你好</b>";

        new Actions(browser)
                .sendKeys(Keys.TAB, Keys.TAB, markup, Keys.TAB, Keys.ENTER)
                .perform();

        eventually(() -> assertThat(text("article .text")).isEqualTo(markup));
        assertThat(texts(".text *")).isEmpty();
        assertThat(browser.getTitle()).startsWith("Microblog");

        new Actions(browser).sendKeys(Keys.TAB, Keys.TAB, Keys.SPACE).perform();
        eventually(() -> assertThat(text("article .like")).isEqualTo("♥ 1"));
        browser.navigate().refresh();
        eventually(() -> assertThat(text("article .like")).isEqualTo("♥ 1"));
        press("article .like");
        eventually(() -> assertThat(text("article .like")).isEqualTo("♡ 0"));
    }

    @Test
    void post_blank_showsCauseAndRemedy() {
        find("#draft").sendKeys(" ");
        press("#composer button");

        eventually(() -> assertThat(text("#problem")).contains("is blank", "Write 1 to 2000"));
        assertThat(browser.errors()).singleElement().asString().contains("400");
    }

    @Test
    void olderPosts_toTheEnd_giveTheWholeFeedOnce() {
        String visitor = get("/accounts?handle=visitor").text("id");
        List<String> feed = walk("/accounts/" + visitor + "/feed", 100).stream()
                .map(post -> post.get("text").stringValue())
                .toList();

        for (int shown = 8; shown < feed.size(); shown += 8) {
            List<String> expected = feed.subList(0, Math.min(shown + 8, feed.size()));
            press("#older");
            eventually(() -> assertThat(texts(".text")).isEqualTo(expected));
        }

        assertThat(text("#feed")).contains("竹叶", "🦦🦦🦦", "<b>SOS</b>");
        assertThat(find("#older").isDisplayed()).isFalse();
    }

    @Test
    void follow_thenUnfollow_changesTheFeed() {
        assertThat(text("#feed")).doesNotContain("@night_owl");

        press("[aria-label='Follow @night_owl']");
        eventually(() -> assertThat(text("#feed")).contains("@night_owl"));

        press("[aria-label='Unfollow @night_owl']");
        eventually(() -> assertThat(text("#feed")).doesNotContain("@night_owl"));
    }

    @Test
    void chart_afterAReadingIsSent_hasOneMorePoint() {
        find("#device").sendKeys("kelp");
        eventually(() -> assertThat(text("#chart-summary")).matches("9\\d simulated .* last 1[01].*°C"));
        int points = points();

        press("#send-reading");

        eventually(() -> assertThat(points()).isEqualTo(points + 1));
    }

    @Test
    void consoleLink_followed_opensTheConsole() {
        press(".top a");

        eventually(() -> assertThat(text("main")).contains("Share of reads by tier", "post_stats"));
    }

    @Test
    void anotherPage_submittingAForm_isRefused() throws IOException {
        String post = "/posts/"
                + send("POST", "/posts", Map.of("authorId", 1, "text", "mine")).text("id");
        byte[] page = ("<link rel=icon href=data:,><form method=post action='http://127.0.0.1:" + port + post
                        + "/likes'><button>Go</button></form>")
                .getBytes(UTF_8);
        HttpServer other = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        other.createContext("/", exchange -> {
            exchange.getResponseHeaders().add("Content-Type", "text/html");
            exchange.sendResponseHeaders(200, page.length);
            exchange.getResponseBody().write(page);
            exchange.close();
        });
        other.start();
        try {
            browser.get("http://127.0.0.1:" + other.getAddress().getPort());
            press("button");

            eventually(() -> assertThat(text("body")).contains("Another site's page"));
            assertThat(get(post).body().get("likes").asLong()).isZero();
        } finally {
            browser.get("about:blank");
            assertThat(browser.errors()).allMatch(error -> error.contains("Failed to load resource"));
            other.stop(0);
        }
    }

    private static int points() {
        return find("polyline").getDomAttribute("points").split(" ", -1).length;
    }

    private static void eventually(ThrowingRunnable check) {
        await().atMost(Duration.ofSeconds(30))
                .pollDelay(Duration.ZERO)
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(check);
    }

    /** A control ignores presses while it is busy. */
    private static void press(String selector) {
        eventually(() -> find(selector + ":not([aria-busy])").click());
    }

    private static WebElement find(String selector) {
        return browser.findElement(By.cssSelector(selector));
    }

    private static String text(String selector) {
        return find(selector).getText();
    }

    private static Iterable<?> texts(String selector) {
        return (List<?>) browser.executeScript(
                "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)", selector);
    }
}
