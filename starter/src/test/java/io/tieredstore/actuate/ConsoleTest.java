package io.tieredstore.actuate;

import static io.tieredstore.testing.Instance.eventually;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.actuate.Blog.Account;
import io.tieredstore.actuate.Blog.Accounts;
import io.tieredstore.actuate.Blog.Post;
import io.tieredstore.actuate.Blog.Posts;
import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.cache.CacheHolding;
import io.tieredstore.catalog.EntityMode;
import io.tieredstore.ops.Job;
import io.tieredstore.ops.Task;
import io.tieredstore.ops.TieredOperations;
import io.tieredstore.routing.Periods;
import io.tieredstore.routing.Routing;
import io.tieredstore.routing.TableName;
import io.tieredstore.support.Closer;
import io.tieredstore.testing.Instance;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The console in a real browser: behind a login, with CSRF protection, on a management port of its own. */
class ConsoleTest {

    private static final Closer CLOSER = new Closer();

    private static Browser browser;
    private static Blog blog;
    private static Instance instance;

    private final Posts posts = instance.get(Posts.class);
    private final Accounts accounts = instance.get(Accounts.class);
    private final TieredOperations operations = instance.get(TieredOperations.class);

    @BeforeAll
    static void start() {
        browser = CLOSER.add(new Browser());
        blog = new Blog();
        instance = CLOSER.add(blog.exposed()
                .withBeans(Blog.Security.class)
                .with("management.server.port", 0)
                .with("management.server.address", "127.0.0.1")
                .with("management.server.base-path", "/ops")
                .with("management.endpoint.tiered.access", "unrestricted")
                .with("tiered.console.show-values", true)
                .with("tiered.monitoring.slow-query", "300ms")
                .startProven());
        Posts posts = instance.get(Posts.class);
        for (int months = 1; months <= 3; months++) {
            Instant time = ago(months);
            posts.saveAll(IntStream.range(0, 200)
                    .mapToObj(i -> new Post(posts.newIdAt(time), i, "old"))
                    .toList());
        }
    }

    @AfterAll
    static void stop() {
        CLOSER.close();
    }

    @BeforeEach
    void openConsole() {
        signIn(instance);
    }

    @AfterEach
    void checkThatNothingWentWrong() {
        assertThat(browser.errors()).isEmpty();
    }

    private static Instant ago(int months) {
        return OffsetDateTime.now(ZoneOffset.UTC).minusMonths(months).toInstant();
    }

    private static int monthAgo(int months) {
        return Periods.of(ShardPeriod.MONTH, ago(months).toEpochMilli());
    }

    private static void signIn(Instance target) {
        browser.emulate(1280, 800, "light");
        browser.open(Blog.endpointOf(target) + "/console");
        if (!browser.all("input[name=password]").isEmpty()) {
            browser.type("username", "ann");
            browser.type("password", "test");
            browser.press("Sign in");
        }
        browser.awaitText("main", "Share of reads by tier");
    }

    @Test
    void overview_underReads_drawsEachTiersShare() throws IOException {
        List<Long> ids =
                posts
                        .saveAll(IntStream.range(0, 50)
                                .mapToObj(i -> new Post(null, i, "text"))
                                .toList())
                        .stream()
                        .map(Post::id)
                        .toList();
        accounts.save(new Account("reader", ""));
        var random = new SplittableRandom(1);
        int seconds = Integer.getInteger("console.seconds", 3);

        eventually().atMost(Duration.ofSeconds(30 + seconds)).until(() -> {
            IntStream.range(0, 60 + random.nextInt(40)).forEach(i -> posts.findById(ids.get(i % ids.size())));
            IntStream.range(0, 15).forEach(i -> accounts.findById("reader"));
            IntStream.range(0, 3).forEach(i -> posts.findById(ids.get(0) + 1000 + random.nextInt(1 << 20)));
            return (Long) browser.evaluate("document.querySelector('polygon.local').points.length") > 2L * seconds;
        });

        for (String tier : List.of("local", "shared", "mysql")) {
            assertThat((Number) browser.evaluate("document.querySelector('polygon." + tier + "').getBBox().height"))
                    .as(tier)
                    .matches(height -> height.doubleValue() > 0 && height.doubleValue() < 100);
        }
        browser.awaitText("main", "post_by_author_id", "proven", "east / work");
        browser.screenshot("overview");
        browser.emulate(1280, 800, "dark");
        browser.screenshot("overview-dark");
        browser.emulate(420, 900, "light");
        browser.screenshot("overview-narrow");
        assertThat(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"))
                .isEqualTo(true);
    }

    @Test
    void locate_largeIdAndMarkup_showsThemExactlyAsText() throws IOException {
        Post post = posts.save(new Post(null, 7, Blog.MARKUP));
        eventually().until(() -> {
            posts.findById(post.id());
            return Set.copyOf(operations.locate("post", post.id()).caches().values())
                    .equals(Set.of(CacheHolding.SAME));
        });
        browser.goTo("Find an id");
        browser.choose("entity", "post");
        browser.type("id", post.id().toString());
        browser.press("Find");

        browser.awaitText(
                "main",
                post.id().toString(),
                requireNonNull(operations.locate("post", post.id()).table()),
                Blog.MARKUP);
        browser.awaitText("#tier-local", "same as MySQL");
        browser.awaitText("#tier-mysql", "has the row");
        browser.screenshot("locate");

        browser.type("id", Blog.MARKUP);
        browser.press("Find");
        browser.awaitText("main .notice", Blog.MARKUP, "is no id of 'post'");
        assertThat(browser.all("main img")).isEmpty();
    }

    @Test
    void jobs_movingAMonth_showDryRunProgressAndTheNewMap() throws IOException {
        int month = monthAgo(2);
        browser.goTo("Jobs");
        browser.choose("entity", "post");
        browser.choose("to", "west");
        browser.type("period", "1999");
        browser.press("Dry run");
        browser.awaitText("#toast", "has no tables for period 1999");

        browser.type("period", Integer.toString(month));
        browser.type("rowsPerSecond", "10");
        int jobs = operations.jobs().size();
        browser.press("Dry run");
        browser.awaitText("dialog", "post_0000_" + month);
        assertThat(operations.jobs()).hasSize(jobs);
        browser.screenshot("dry-run");
        browser.press("Start");

        browser.awaitText(".job", "running", " left");
        browser.screenshot("jobs");
        browser.press("Pace");
        browser.awaitText("dialog", "Rows a second");
        browser.evaluate("document.querySelector('dialog input').value = '10000'");
        browser.press("Set");
        browser.awaitText(".job .badge", "done");

        browser.goTo("Shards");
        browser.awaitText("main", "post_by_author_id");
        assertThat(browser.all(".shards span[title^='post_0'][title$='_" + month + " on west']"))
                .hasSize(8);
        browser.screenshot("shards");
    }

    @Test
    void jobs_thatCouldLoseData_waitForApprovalAndCanBeUndone() throws IOException {
        long id = operations.start(new Task.DropPeriod("post", monthAgo(3))).id();
        browser.goTo("Jobs");
        browser.awaitText(".job", "needs approval");
        browser.press("Review");
        browser.awaitText("dialog", "could lose data");
        browser.screenshot("approval");
        browser.press("Close");
        assertThat(operations.job(id).state()).isEqualTo(Job.State.PROPOSED);

        browser.press("Review");
        browser.awaitText("dialog", "could lose data");
        browser.press("Approve");
        browser.awaitText(".job .badge", "done");
        browser.awaitText("main", "ann Approved job " + id);

        browser.awaitText("main", "dropped by job " + id);
        browser.pressInRow("post", "Restore");
        browser.awaitText("dialog", "Dry run");
        browser.press("Start");
        eventually()
                .until(() -> operations.jobs().get(0).id() > id
                        && operations.jobs().get(0).state() == Job.State.DONE);
        assertThat(operations.shardMap())
                .filteredOn(map -> map.name().equals("post"))
                .singleElement()
                .matches(map -> map.periods().get(0).period() == monthAgo(3));
    }

    @Test
    void databusAndFindings_withAParkedChangeAndDrift_showThemUntilMended() throws IOException {
        accounts.save(new Account(Blog.MARKUP, Blog.SECRET_VALUE));
        browser.goTo("Databus");
        browser.awaitText("main", "leader", "Parked changes of welcome-mail", Blog.MARKUP, "Cannot send");
        assertThat(browser.all("main img")).isEmpty();
        eventually()
                .until(() ->
                        ((Number) browser.evaluate("document.querySelector('polygon').getBBox().height")).doubleValue()
                                > 0);
        browser.screenshot("databus");

        blog.east.sql().execute("ALTER TABLE account_0000 ADD UNIQUE bio (bio(20))");
        browser.goTo("Findings");
        browser.press("Inspect now");
        browser.awaitText(
                "main", "critical", "lets a save overwrite another row", "Remedy: Run ALTER TABLE", "parked-changes");
        browser.screenshot("findings");
        blog.east.sql().execute("ALTER TABLE account_0000 DROP KEY bio");

        instance.get(Blog.Mailer.class).broken = false;
        browser.goTo("Databus");
        browser.press("Replay all");
        eventually().until(() -> browser.all("main .badge.bad").isEmpty());
        assertThat(operations.listeners().get("welcome-mail").parked()).isZero();
    }

    @Test
    void slowQueries_afterAWaitForALock_showMethodAndPlan() throws IOException {
        long author = LongStream.range(5000, 5100)
                .filter(key -> Routing.shardOf(key, 8) % 2 == 0)
                .findFirst()
                .orElseThrow();
        Post post = posts.save(new Post(null, author, "text"));
        int month = monthAgo(0);
        blog.east.inOneSession(sql -> {
            sql.execute(
                    "LOCK TABLES " + new TableName("post_by_author_id", Routing.shardOf(author, 8), month) + " WRITE");
            var counting = CompletableFuture.supplyAsync(() -> posts.countByAuthorId(post.authorId()));
            sql.execute("DO SLEEP(0.6)");
            sql.execute("UNLOCK TABLES");
            assertThat(counting.join()).isOne();
        });

        browser.goTo("Slow queries");

        browser.awaitText("main", "Posts.countByAuthorId", "author_id=?", "PRIMARY");
        browser.screenshot("slow-queries");
    }

    @Test
    void manage_forms_planAndChangeTheStore() throws IOException {
        browser.goTo("Manage");
        browser.type("rowsPerYear", "5000000000");
        browser.press("Plan");
        browser.awaitText("main", "16 shards");
        browser.type("size", "32MB");
        browser.press("Resize");
        browser.awaitText("main", "of 32 MB");
        browser.press("Show");
        browser.awaitText("main pre", "CREATE TABLE");
        browser.pressInRow("account", "Change");
        browser.awaitText("dialog", "Mode of account");
        browser.choose("mode", "CACHES_OFF");
        browser.press("Set");
        browser.awaitText("main", "caches off");
        browser.screenshot("manage");
        operations.degrade("account", EntityMode.NORMAL);
    }

    @Test
    void session_thatHasEnded_isReported() {
        browser.forgetCookies();

        browser.awaitText("#trouble", "You are not signed in");
    }

    @Test
    void console_readOnlyUnderAContextPath_offersNoChangeAndNoValue() {
        Post post = posts.save(new Post(null, 7, Blog.SECRET_VALUE));
        try (Instance plain = blog.exposed().withBeans(Blog.NoSecurity.class).start()) {
            signIn(plain);
            assertThat(browser.text("#access")).isEqualTo("read-only");
            browser.goTo("Findings");
            browser.awaitText("main", "Tables inspected");
            assertThat(browser.all("main button")).isNotEmpty().noneMatch(button -> button.isEnabled());

            browser.goTo("Find an id");
            browser.choose("entity", "post");
            browser.type("id", post.id().toString());
            browser.press("Find");
            browser.awaitText("main", "has the row", "Values are hidden");
        }
        browser.awaitText("#trouble", "The application does not answer");
    }

    @Test
    void write_withCsrfForSinglePageApplications_works() {
        try (Instance spa = blog.exposed()
                .withBeans(Blog.Security.class)
                .with("test.spa", true)
                .with("management.endpoint.tiered.access", "unrestricted")
                .start()) {
            signIn(spa);
            browser.goTo("Findings");
            browser.press("Inspect now");
            browser.awaitText("#toast", "The inspection is done");
        }
    }
}
