package io.tieredstore.beside;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.annotation.Sharded;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.testing.Threads;
import jakarta.persistence.Entity;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.data.annotation.Id;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** A newcomer's application: JPA, this library and the embedded servers, with no connection properties. */
class BesideJpaTest {

    @SpringBootApplication
    @EnableJpaRepositories(
            considerNestedRepositories = true,
            includeFilters =
                    @org.springframework.context.annotation.ComponentScan.Filter(
                            type = org.springframework.context.annotation.FilterType.ASSIGNABLE_TYPE,
                            classes = JpaRepository.class))
    static class Application {}

    @Entity(name = "receipt")
    public static class Receipt {
        @jakarta.persistence.Id
        Long id;
    }

    interface Receipts extends JpaRepository<Receipt, Long> {}

    public static class Address {
        String city = "Oslo";
    }

    public static class StreetAddress extends Address {
        String street = "Storgata";
    }

    @Sharded
    static class Parcel {
        @Id
        Long id;

        final Instant sent;
        Address address;

        Parcel(Instant sent) {
            this.sent = sent;
        }
    }

    interface Parcels extends TieredRepository<Parcel, Long> {}

    private static ConfigurableApplicationContext context;

    private final Parcels parcels = context.getBean(Parcels.class);
    private final Receipts receipts = context.getBean(Receipts.class);
    private final TransactionTemplate transaction =
            new TransactionTemplate(context.getBean(JpaTransactionManager.class));

    @BeforeAll
    static void start() {
        context = new SpringApplicationBuilder(Application.class)
                .web(WebApplicationType.NONE)
                .run(
                        "--spring.autoconfigure.exclude=",
                        "--spring.jpa.hibernate.ddl-auto=create",
                        "--logging.level.root=WARN",
                        "--spring.main.banner-mode=off",
                        "--tiered.devservices.mysqld=",
                        "--tiered.devservices.redis-server=",
                        "--tiered.devservices.memcached=");
    }

    @AfterAll
    static void stop() {
        context.close();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void jpasTransaction_commitsOrRollsBackBoth(boolean commit) {
        var receipt = new Receipt();
        transaction.executeWithoutResult(status -> {
            receipt.id = parcels.save(new Parcel(Instant.EPOCH)).id;
            receipts.saveAndFlush(receipt);
            assertThat(parcels.findById(receipt.id).orElseThrow().sent).isEqualTo(Instant.EPOCH);
            assertThat(Threads.start(() -> parcels.existsById(receipt.id)).join())
                    .isFalse();
            if (!commit) {
                status.setRollbackOnly();
            }
        });

        assertThat(List.of(parcels.existsById(receipt.id), receipts.existsById(receipt.id)))
                .containsOnly(commit);
    }

    @Test
    void save_fromAfterCommitOfATransactionThatUsedNoRepository_hasCommittedWhenItReturns() {
        var seenByOthers = new AtomicBoolean();

        transaction.executeWithoutResult(status ->
                TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void afterCommit() {
                        long id = parcels.save(new Parcel(Instant.EPOCH)).id;
                        seenByOthers.set(
                                Threads.start(() -> parcels.existsById(id)).join());
                    }
                }));

        assertThat(seenByOthers).isTrue();
    }

    @Test
    void save_ofAClassWithAFinalFieldThatIsRounded_stillSetsItsId() {
        var parcel = new Parcel(Instant.ofEpochSecond(1, 1));

        Parcel stored = parcels.save(parcel);

        assertThat(stored.sent).isEqualTo(Instant.ofEpochSecond(1));
        assertThat(parcel.id).isEqualTo(stored.id);
    }

    @Test
    void save_ofANestedSubclass_isRefusedRatherThanCut() {
        var parcel = new Parcel(Instant.EPOCH);
        parcel.address = new StreetAddress();

        assertThatThrownBy(() -> parcels.save(parcel))
                .isInstanceOf(DataIntegrityViolationException.class)
                .hasMessageContaining("@JsonTypeInfo");
    }
}
