package io.tieredstore.entity;

import static io.tieredstore.testing.Instance.eventually;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tieredstore.annotation.CacheTier;
import io.tieredstore.annotation.Cached;
import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.id.Ids;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.routing.Routing;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.TestDatabase;
import io.tieredstore.testing.Threads;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.annotation.Id;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Batches and transactions. The transaction manager's database is "one". */
class TwoServersTest {

    @Sharded(shards = 8)
    @Cached(tier = CacheTier.NONE, local = false)
    record Spread(@Id Long id, String text) {}

    @Sharded(shards = 2, period = ShardPeriod.YEAR)
    record Near(@Id Long id, String text) {}

    @Sharded(shards = 2, period = ShardPeriod.YEAR)
    record Far(@Id Long id, String text) {}

    interface Spreads extends TieredRepository<Spread, Long> {}

    interface Nears extends TieredRepository<Near, Long> {}

    interface Fars extends TieredRepository<Far, Long> {}

    /** An entity on the transaction manager's database, or on the other. */
    enum Place {
        NEAR,
        FAR;

        long save(Long id) {
            return this == NEAR
                    ? instance.get(Nears.class).save(new Near(id, "a")).id()
                    : instance.get(Fars.class).save(new Far(id, "a")).id();
        }

        long save() {
            return save(null);
        }

        TieredRepository<?, Long> repository() {
            return this == NEAR ? instance.get(Nears.class) : instance.get(Fars.class);
        }

        boolean has(long id) {
            return repository().existsById(id);
        }
    }

    private static final TestDatabase ONE = Servers.database();
    private static final TestDatabase TWO = Servers.databaseOnSecondServer();
    private static final List<TcpProxy> PROXIES = List.of(TcpProxy.to(ONE.port()), TcpProxy.to(TWO.port()));

    private static Instance instance;

    private final Spreads spreads = instance.get(Spreads.class);
    private final JdbcTemplate jdbc = instance.get(JdbcTemplate.class);
    private final TransactionTemplate required = template(TransactionDefinition.PROPAGATION_REQUIRED);
    private final List<Long> ids = new ArrayList<>();

    @BeforeAll
    static void start() {
        ONE.sql().execute("CREATE TABLE audit (id BIGINT PRIMARY KEY)");
        instance = Instance.on(ONE.via(PROXIES.get(0).port()), Spreads.class, Nears.class, Fars.class)
                .database("one", ONE.via(PROXIES.get(0).port()))
                .database("two", TWO.via(PROXIES.get(1).port()))
                .with("tiered.entities.spread.databases", "one,two")
                .with("tiered.entities.near.databases", "one")
                .with("tiered.entities.far.databases", "two")
                .startProven();
    }

    @AfterAll
    static void stop() {
        instance.close();
        PROXIES.forEach(TcpProxy::close);
    }

    @Test
    void shards_alternateBetweenTheServers() {
        assertThat(ONE.tables("spread")).containsExactly("spread_0000", "spread_0002", "spread_0004", "spread_0006");
        assertThat(TWO.tables("spread")).containsExactly("spread_0001", "spread_0003", "spread_0005", "spread_0007");
        assertThat(ONE.tables("far")).isEmpty();
    }

    @Test
    void plainSql_onEitherServer_isSeen() {
        for (Place place : Place.values()) {
            TestDatabase database = place == Place.NEAR ? ONE : TWO;
            String entity = place.name().toLowerCase(Locale.ROOT);
            long id = place.save();
            eventually()
                    .until(() ->
                            instance.tiersDuring(entity, () -> place.has(id)).contains("local"));

            database.sql().update("DELETE FROM " + database.tableHolding(entity, id) + " WHERE id = ?", id);

            eventually().until(() -> !place.has(id));
        }
    }

    @Test
    void batches_takeOneRoundTripPerServer() {
        List<TcpProxy.Count> trips =
                PROXIES.stream().map(proxy -> proxy.count("`spread_")).toList();
        List<TcpProxy.Count> whole = PROXIES.stream()
                .map(proxy -> proxy.count("START TRANSACTION", "`spread_", "COMMIT"))
                .toList();

        List<Spread> saved = spreads.saveAll(Collections.nCopies(100, new Spread(null, "a")));
        assertThat(trips).map(TcpProxy.Count::get).containsExactly(1, 1);
        assertThat(whole).map(TcpProxy.Count::get).containsExactly(1, 1);
        List<Long> keys = saved.stream().map(Spread::id).toList();
        assertThat(spreads.findAllById(keys)).isEqualTo(saved);
        assertThat(trips).map(TcpProxy.Count::get).containsExactly(2, 2);
        spreads.deleteAllById(keys);
        assertThat(trips).map(TcpProxy.Count::get).containsExactly(3, 3);
        assertThat(spreads.findAllById(keys)).isEmpty();
    }

    @Test
    void batch_reachesAllServersAtOnce() {
        try (var one = PROXIES.get(0).holdReplyTo("`spread_");
                var two = PROXIES.get(1).holdReplyTo("`spread_")) {
            var read = Threads.start(
                    () -> spreads.findAllById(LongStream.range(1, 50).boxed().toList()));

            one.awaitCaught();
            two.awaitCaught();
            assertThat(read).isNotDone();
        }
    }

    @Test
    void insertAll_failsOnOneDatabase_isAtomicThereAndTellsWhatWasStored() {
        List<Spread> batch = LongStream.range(1000, 1100)
                .mapToObj(id -> new Spread(id, "batch"))
                .toList();
        Spread taken = spreads.save(new Spread(
                batch.stream()
                        .map(Spread::id)
                        .filter(id -> Routing.shardOf(id, 8) == 7)
                        .findFirst()
                        .orElseThrow(),
                "first"));
        Map<Boolean, List<Spread>> onOne =
                batch.stream().collect(groupingBy(row -> Routing.shardOf(row.id(), 8) % 2 == 0));

        var failure = catchThrowableOfType(PartialWriteException.class, () -> spreads.insertAll(batch));

        assertThat(failure).hasCauseInstanceOf(DuplicateKeyException.class);
        assertThat(failure.stored()).isEqualTo(onOne.get(true));
        assertThat(failure.failed()).isEqualTo(onOne.get(false));
        assertThat(spreads.findAllById(onOne.get(true).stream().map(Spread::id).toList()))
                .isEqualTo(onOne.get(true));
        assertThat(spreads.findAllById(onOne.get(false).stream().map(Spread::id).toList()))
                .containsExactly(taken);
    }

    @Test
    void insertAll_largerThanAPacketAndFailingLast_writesNothing() {
        Nears nears = instance.get(Nears.class);
        List<Near> batch = new ArrayList<>(Stream.generate(
                        () -> new Near(instance.get(Ids.class).newId(0), "x".repeat(100_000)))
                .limit(40)
                .toList());
        batch.add(batch.stream()
                .filter(row -> Routing.shardOf(row.id(), 2) == 1)
                .reduce((a, b) -> b)
                .orElseThrow());

        assertThatThrownBy(() -> nears.insertAll(batch)).isInstanceOf(DuplicateKeyException.class);
        assertThat(nears.findAllById(batch.stream().map(Near::id).toList()).size())
                .isZero();
    }

    @ParameterizedTest
    @CsvSource({"NEAR, true", "NEAR, false", "FAR, true", "FAR, false"})
    void transaction_besideJdbcTemplate_standsOrFallsWithIt(Place place, boolean commit) {
        long id = required.execute(transaction -> {
            long saved = place.save();
            jdbc.update("INSERT INTO audit VALUES (?)", saved);
            assertThat(place.has(saved)).isTrue();
            assertThat(place.repository().scan().count())
                    .isEqualTo(Threads.start(() -> place.repository().scan().count())
                                    .join()
                            + 1);
            assertThat(Threads.start(() -> place.has(saved)).join()).isFalse();
            if (!commit) {
                transaction.setRollbackOnly();
            }
            return saved;
        });

        assertThat(place.has(id)).isEqualTo(commit);
        assertThat(jdbc.queryForList("SELECT id FROM audit", Long.class).contains(id))
                .isEqualTo(commit);
    }

    @ParameterizedTest
    @EnumSource
    void transaction_failingBeforeItsCommit_writesNothing(Place place) {
        assertThatThrownBy(() -> required.executeWithoutResult(transaction -> {
                    ids.add(place.save());
                    TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                        @Override
                        public void beforeCommit(boolean readOnly) {
                            throw new IllegalStateException("flush failed");
                        }
                    });
                }))
                .hasMessage("flush failed");

        assertThat(ids).map(place::has).containsExactly(false);
    }

    @ParameterizedTest
    @CsvSource({"NEAR, true", "NEAR, false", "FAR, true", "FAR, false"})
    void save_inAnAfterCommitCallback_isStored(Place place, boolean joinedBefore) {
        required.executeWithoutResult(transaction -> {
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    ids.add(place.save());
                }
            });
            if (joinedBefore) {
                ids.add(place.save());
            }
        });

        assertThat(ids).hasSize(joinedBefore ? 2 : 1).allMatch(place::has);
    }

    @ParameterizedTest
    @EnumSource
    void save_readOnlyTransaction_isRefused(Place place) {
        required.setReadOnly(true);

        assertThatThrownBy(() -> required.execute(transaction -> place.save()))
                .isInstanceOf(InvalidDataAccessApiUsageException.class)
                .hasMessageContaining("readOnly");
    }

    @ParameterizedTest
    @EnumSource
    void requiresNew_commitsThoughTheOuterRollsBack(Place place) {
        required.executeWithoutResult(outer -> {
            ids.add(place.save());
            template(TransactionDefinition.PROPAGATION_REQUIRES_NEW).executeWithoutResult(inner -> {
                assertThat(place.has(ids.get(0))).isFalse();
                ids.add(place.save());
            });
            template(TransactionDefinition.PROPAGATION_NOT_SUPPORTED)
                    .executeWithoutResult(none -> ids.add(place.save()));
            ids.add(place.save());
            outer.setRollbackOnly();
        });

        assertThat(ids).map(place::has).containsExactly(false, true, true, false);
    }

    @ParameterizedTest
    @EnumSource
    void nested_rolledBack_undoesOnlyItsOwnWrites(Place place) {
        required.executeWithoutResult(outer -> {
            for (boolean keep : List.of(false, false, true)) {
                template(TransactionDefinition.PROPAGATION_NESTED).executeWithoutResult(nested -> {
                    ids.add(place.save());
                    if (!keep) {
                        nested.setRollbackOnly();
                    }
                });
                ids.add(place.save());
            }
        });

        assertThat(ids).map(place::has).containsExactly(false, true, false, true, true, true);
    }

    @Test
    void transaction_writingASecondDatabase_isRefusedBeforeThatWrite() {
        TcpProxy.Count writes = PROXIES.get(1).count("INSERT INTO `");

        assertThatThrownBy(() -> required.executeWithoutResult(transaction -> {
                    ids.add(Place.NEAR.save());
                    Place.FAR.save();
                }))
                .isInstanceOf(InvalidDataAccessApiUsageException.class)
                .hasMessageContainingAll("[one, two]", "tiered.entities");
        assertThatThrownBy(() -> required.execute(
                        transaction -> spreads.saveAll(Collections.nCopies(64, new Spread(null, "a")))))
                .isInstanceOf(InvalidDataAccessApiUsageException.class);

        assertThat(writes.get()).isZero();
        assertThat(ids).map(Place.NEAR::has).containsExactly(false);
    }

    @ParameterizedTest
    @EnumSource
    void save_needingNewTablesInATransaction_doesNotCommitIt(Place place) {
        required.executeWithoutResult(transaction -> {
            ids.add(place.save());
            ids.add(place.save(place.repository().newIdAt(Instant.parse("2012-06-01T00:00:00Z"))));
            transaction.setRollbackOnly();
        });

        assertThat(ids).map(place::has).containsExactly(false, false);
    }

    /** MySQL rolls a deadlock's victim back whole, so what its caller goes on to write must not commit by itself. */
    @Test
    void save_afterADeadlockOnTheOtherDatabase_isStillPartOfTheTransaction() {
        long first = Place.FAR.save();
        long second = Place.FAR.save();
        Function<Long, String> lock =
                id -> "UPDATE " + TWO.tableHolding("far", id) + " SET text = 'rival' WHERE id = " + id;
        TWO.sql().execute("CREATE TABLE ballast (n INT)");

        TWO.inOneSession(rival -> required.executeWithoutResult(transaction -> {
            rival.execute("BEGIN");
            // The smaller transaction is the victim.
            rival.execute("INSERT INTO ballast VALUES (0)" + ",(0)".repeat(100));
            rival.execute(lock.apply(second));
            Place.FAR.save(first);
            var waiting = Threads.start(() -> rival.update(lock.apply(first)));
            assertThatThrownBy(() -> Place.FAR.save(second)).isInstanceOf(CannotAcquireLockException.class);
            waiting.join();
            rival.execute("ROLLBACK");
            ids.add(Place.FAR.save());
            transaction.setRollbackOnly();
        }));

        assertThat(ids).map(Place.FAR::has).containsExactly(false);
    }

    private static TransactionTemplate template(int propagation) {
        var template = new TransactionTemplate(instance.get(PlatformTransactionManager.class));
        template.setPropagationBehavior(propagation);
        return template;
    }
}
