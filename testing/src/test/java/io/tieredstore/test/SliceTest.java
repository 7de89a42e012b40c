package io.tieredstore.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.catalog.EntityMode;
import io.tieredstore.engine.Engine;
import io.tieredstore.listener.Listeners;
import io.tieredstore.test.Blog.Account;
import io.tieredstore.test.Blog.Attachment;
import io.tieredstore.test.Blog.AuditEntry;
import io.tieredstore.test.Blog.Post;
import io.tieredstore.test.Blog.Reading;
import io.tieredstore.test.Blog.Seen;
import io.tieredstore.test.Blog.Stats;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

@TieredTest
@Import(Auditor.class)
class SliceTest {
    private static final long POST_ID = 1L << 40;

    @Autowired
    Blog.Posts posts;

    @Autowired
    Blog.Accounts accounts;

    @Autowired
    Blog.Attachments attachments;

    @Autowired
    Blog.AuditEntries entries;

    @Autowired
    Blog.StatsRepository stats;

    @Autowired
    Blog.SeenRepository seen;

    @Autowired
    Blog.Readings readings;

    @Autowired
    Blog.Purchases purchases;

    @Autowired
    Auditor auditor;

    @Autowired
    TestStore store;

    @Autowired
    JdbcTemplate jdbc;

    @Autowired
    TransactionTemplate transactions;

    @Autowired
    ApplicationContext context;

    @Test
    void components_areLoadedOnlyIfRepositoriesNeedThem() {
        assertThat(context.getBeanNamesForType(ConversionSetup.class)).hasSize(1);
        assertThat(context.getBeanNamesForType(CurrentUser.class)).hasSize(1);
        assertThat(context.getBeanNamesForType(Mailer.class)).isEmpty();
    }

    @RepeatedTest(3)
    void eachTest_findsEverythingEmpty() {
        assertThat(posts.findById(POST_ID)).isEmpty();
        assertThat(posts.countByAuthorId(7)).isZero();
        assertThat(posts.findByAuthorId(7)).isEmpty();
        assertThat(accounts.findByHandle("ada")).isEmpty();
        assertThat(entries.scan()).isEmpty();
        assertThat(stats.findById(POST_ID)).isEmpty();
        assertThat(seen.mightContain(new Seen(7, POST_ID))).isFalse();
        assertThat(readings.latest("a", 1)).isEmpty();

        Post post = posts.insert(new Post(POST_ID, 7, "Hello"));
        Account ada = accounts.save(new Account(null, "ada"));
        seen.add(new Seen(7, POST_ID));
        readings.append(new Reading("a", Instant.now()));
        assertThat(stats.incrementLikes(POST_ID)).isOne();
        store.awaitDatabus();

        // These fill the caches for the next repetition.
        assertThat(posts.findById(POST_ID)).contains(post);
        assertThat(posts.findByAuthorId(7)).containsExactly(post);
        assertThat(accounts.findByHandle("ada")).contains(ada);
        assertThat(stats.findById(POST_ID)).contains(new Stats(POST_ID, 1));
        assertThat(context.getBean(StringRedisTemplate.class).keys("t:*:post:*"))
                .isNotEmpty();
    }

    @Test
    void awaitDatabus_afterPlainSql_cachesAndIndexesFollow() {
        Post post = posts.save(new Post(null, 0, "Hello"));
        for (long author = 1; author <= 10; author++) {
            assertThat(posts.findByAuthorId(author)).isEmpty();
            assertThat(posts.findById(post.id())).isPresent();

            jdbc.update("UPDATE " + tableOf(post) + " SET author_id = ?", author);
            store.awaitDatabus();

            assertThat(posts.findByAuthorId(author)).containsExactly(new Post(post.id(), author, "Hello"));
            assertThat(posts.countByAuthorId(author - 1)).isZero();
        }
    }

    private String tableOf(Post post) {
        return context.getBean(Engine.class)
                .infrastructure()
                .catalog()
                .tables("post")
                .tableFor(post.id(), post.id())
                .name();
    }

    @Test
    void listeners_areAwaitedWithWhatTheyWrite_andHearOfNoReset() {
        auditor.heard.clear();

        posts.save(new Post(null, 7, "Hello"));
        store.awaitDatabus();
        assertThat(auditor.heard).containsExactly("INSERT of INSERT");

        store.reset();
        assertThat(auditor.heard).hasSize(1);
    }

    @Test
    void reset_dropsParkedChangesAndModes() {
        Listeners listeners = context.getBean(Listeners.class);
        posts.save(new Post(POST_ID, 7, "poison"));
        store.awaitDatabus();
        assertThat(listeners.parked("posts", 10)).hasSize(1);
        context.getBean(Engine.class).infrastructure().catalog().setMode("post", EntityMode.READ_ONLY);

        store.reset();

        assertThat(listeners.parked("posts", 10)).isEmpty();
        assertThat(posts.insert(new Post(POST_ID, 7, "Hello")).id()).isEqualTo(POST_ID);
    }

    @Test
    void reset_emptiesAnAdoptedTable_thatOthersReferTo() {
        Long id = purchases.save(new Blog.Purchase(null, "tea")).id();
        jdbc.update("INSERT INTO invoice VALUES (?)", id);
        assertThat(purchases.findById(id)).isPresent();

        store.reset();

        assertThat(purchases.findById(id)).isEmpty();
    }

    @Test
    void reset_leavesTheApplicationsOwnTables() {
        jdbc.execute("CREATE TABLE country AS SELECT 'NZ' AS code");
        long start = System.nanoTime();
        for (int i = 0; i < 10; i++) {
            store.reset();
        }
        System.out.printf("A reset took %d ms%n", (System.nanoTime() - start) / 10_000_000);

        assertThat(jdbc.queryForList("SELECT code FROM country", String.class)).containsExactly("NZ");
    }

    @Test
    @Transactional
    void reset_inATransaction_isRefused() {
        assertThatThrownBy(store::reset).hasMessageContaining("outside one");
    }

    @Test
    void withoutStrictMode_aTransactionMayWriteAnything() {
        transactions.executeWithoutResult(
                status -> posts.saveAll(List.of(new Post(null, 7, "a"), new Post(null, 7, "b"))));

        assertThat(posts.countByAuthorId(7)).isEqualTo(2);
    }

    @Nested
    @TieredTest(strict = true, includeFilters = @ComponentScan.Filter(Service.class))
    class Strict {
        @Test
        void includeFilters_addComponents() {
            assertThat(context.getBeanNamesForType(Mailer.class)).hasSize(1);
        }

        @Test
        void twoKeysOfASpreadEntity_areRefused() {
            assertRefused("a row of 'post' on [east, west] and another of 'post'", () -> {
                posts.save(new Post(null, 7, "a"));
                posts.save(new Post(null, 7, "b"));
            });
            assertRefused(
                    "several rows of 'post'",
                    () -> posts.saveAll(List.of(new Post(null, 7, "a"), new Post(null, 7, "b"))));
            assertRefused("several rows of 'post'", () -> posts.onEveryTable(Blog.PostSql.class, Blog.PostSql::blank));
            assertThat(posts.countByAuthorId(7)).isZero();
        }

        @Test
        void pinnedEntityBesideASpreadOne_isRefused() {
            assertRefused("'account' on [west] and another of 'post' on [east, west]", () -> {
                accounts.save(new Account(null, "ada"));
                posts.save(new Post(null, 7, "a"));
            });
        }

        @Test
        void adoptedTableBesideAnotherEntity_isRefused() {
            assertRefused("another of 'purchase' on [(that of the adopted tables)]", () -> {
                accounts.save(new Account(null, "ada"));
                purchases.save(new Blog.Purchase(null, "tea"));
            });
        }

        @Test
        void entitiesPinnedToOneDatabase_pass() {
            transactions.executeWithoutResult(status -> {
                accounts.saveAll(List.of(new Account(null, "ada"), new Account(null, "bob")));
                entries.save(new AuditEntry(null, "two accounts"));
            });

            assertThat(accounts.scan()).hasSize(2);
        }

        @Test
        void oneKeyOfEntitiesThatAreSpreadAlike_passes() {
            transactions.executeWithoutResult(status -> {
                Post post = posts.save(new Post(null, 7, "a"));
                attachments.save(new Attachment(post.id(), "a.png"));
                stats.incrementLikes(1L);
            });

            assertThat(attachments.scan()).hasSize(1);
        }

        @Test
        void withNoDatabasesConfigured_severalAreAssumed() {
            assertThat(ProductionLayout.of(new StandardEnvironment()).spreadOf("post"))
                    .hasSize(2);
        }

        private void assertRefused(String message, Runnable writes) {
            assertThatThrownBy(() -> transactions.executeWithoutResult(status -> writes.run()))
                    .isInstanceOf(InvalidDataAccessApiUsageException.class)
                    .hasMessageContainingAll("could span databases", message);
        }
    }
}
