package io.tieredstore.repository;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.annotation.Column;
import io.tieredstore.annotation.DeviceStream;
import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.Membership;
import io.tieredstore.annotation.OnChange;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.annotation.Unique;
import io.tieredstore.listener.Change;
import io.tieredstore.model.Conversions;
import io.tieredstore.model.EntityModel;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TestDatabase;
import java.net.URI;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.core.convert.converter.Converter;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.data.annotation.Id;
import org.springframework.data.convert.ConverterBuilder;
import org.springframework.data.convert.ReadingConverter;
import org.springframework.data.convert.WritingConverter;
import org.springframework.data.domain.Limit;
import org.springframework.util.Assert;

class ConversionTest {
    record Money(long cents) {}

    enum Stage {
        OPEN,
        PAID
    }

    @Sharded(shards = 2)
    @IndexContent(
            owner = "stage",
            index = {"total", "gift"})
    record Invoice(
            @Id Long id,
            @Unique @Column(length = 100) URI link,
            Stage stage,
            Money total,
            boolean gift,
            StringBuilder note,
            Instant due,
            int lines) {}

    interface Invoices extends TieredRepository<Invoice, Long> {
        Optional<Invoice> findByLink(URI link);

        List<Invoice> findByStageAndTotalGreaterThanAndGiftTrue(Stage stage, Money total, Limit limit);
    }

    @DeviceStream(device = "till", time = "at", shards = 1)
    record Sale(String till, Instant at, Money total) {}

    interface Sales extends StreamRepository<Sale> {}

    @Membership(expected = 100)
    record Visited(URI link) {}

    interface Visits extends MembershipRepository<Visited> {}

    @WritingConverter
    static class MoneyWriter implements Converter<Money, Long> {
        @Override
        public Long convert(Money money) {
            Assert.isTrue(money.cents() >= 0, "no debts");
            return money.cents();
        }
    }

    @ReadingConverter
    static class MoneyReader implements Converter<Long, Money> {
        @Override
        public Money convert(Long cents) {
            return new Money(cents);
        }
    }

    static class Shop {
        final List<Change<Invoice>> changes = new CopyOnWriteArrayList<>();

        @Bean
        static TieredConversions conversions() {
            return TieredConversions.of(
                    new MoneyWriter(),
                    new MoneyReader(),
                    ConverterBuilder.writing(URI.class, String.class, URI::toString)
                            .andReading(URI::create),
                    ConverterBuilder.writing(Stage.class, Integer.class, stage -> stage == Stage.OPEN ? 10 : 20)
                            .andReading(code -> code == 10 ? Stage.OPEN : Stage.PAID),
                    ConverterBuilder.writing(Boolean.class, String.class, yes -> yes ? "Y" : "N")
                            .andReading("Y"::equals),
                    ConverterBuilder.writing(StringBuilder.class, String.class, StringBuilder::toString)
                            .andReading(StringBuilder::new),
                    ConverterBuilder.writing(Instant.class, Long.class, Instant::getEpochSecond)
                            .andReading(Instant::ofEpochSecond));
        }

        @OnChange
        void changed(Change<Invoice> change) {
            changes.add(change);
        }
    }

    private static final TestDatabase DATABASE = Servers.database();
    private static Instance instance;

    private final Invoices invoices = instance.get(Invoices.class);

    @BeforeAll
    static void start() {
        instance = Instance.on(DATABASE, Invoices.class, Sales.class, Visits.class)
                .withBeans(Shop.class)
                .startProven();
    }

    @AfterAll
    static void stop() {
        instance.close();
    }

    private Invoice save(String link, Stage stage, long cents, boolean gift) {
        return invoices.save(new Invoice(
                null,
                URI.create(link),
                stage,
                new Money(cents),
                gift,
                new StringBuilder("note"),
                Instant.ofEpochSecond(60, 5),
                3));
    }

    @Test
    void fields_arePlainInSql_andConvertedFromCachesAndTheBinlog() {
        Invoice saved = save("urn:a", Stage.OPEN, 250, false);
        String table = DATABASE.tableHolding("invoice", saved.id());

        assertThat(saved.due()).isEqualTo(Instant.ofEpochSecond(60));
        assertThat(DATABASE.sql()
                        .queryForMap(
                                "SELECT link, stage, total, gift, note, due, `lines` FROM " + table + " WHERE id = ?",
                                saved.id())
                        .values())
                .containsExactly("urn:a", 10, 250L, "N", "note", 60L, 3);
        Instance.eventually()
                .until(() -> instance.tiersDuring(
                                "invoice",
                                () -> invoices.findById(saved.id())
                                        .orElseThrow()
                                        .note()
                                        .append("changed"))
                        .equals(List.of("local")));
        assertThat(invoices.findById(saved.id()).orElseThrow())
                .usingRecursiveComparison()
                .withComparatorForType(Comparator.naturalOrder(), StringBuilder.class)
                .isEqualTo(saved);

        DATABASE.sql().update("UPDATE " + table + " SET total = 999, link = 'urn:b' WHERE id = ?", saved.id());

        Instance.eventually().untilAsserted(() -> {
            assertThat(invoices.findByLink(URI.create("urn:b")).map(Invoice::total))
                    .contains(new Money(999));
            assertThat(instance.get(Shop.class).changes)
                    .anyMatch(change -> new Money(999).equals(change.after().total()));
        });
    }

    @Test
    void queries_convertTheirArguments() {
        save("urn:cheap", Stage.PAID, 5, true);
        save("urn:kept", Stage.PAID, 500, false);
        Invoice wanted = save("urn:wanted", Stage.PAID, 500, true);

        assertThat(invoices.findByStageAndTotalGreaterThanAndGiftTrue(Stage.PAID, new Money(100), Limit.of(9)))
                .extracting(Invoice::id)
                .containsExactly(wanted.id());
        assertThatThrownBy(() -> save("urn:wanted", Stage.OPEN, 1, false)).isInstanceOf(DuplicateKeyException.class);
    }

    @Test
    void save_whoseConverterThrows_namesTheField() {
        assertThatThrownBy(() -> save("urn:debt", Stage.OPEN, -1, false))
                .isInstanceOf(DataIntegrityViolationException.class)
                .hasMessageContainingAll("Invoice.total", "no debts");
    }

    @Test
    void streamsAndFilters_convertToo_butNotAMessagesTime() {
        var sale = new Sale("till", Instant.now().truncatedTo(ChronoUnit.MILLIS), new Money(7));
        instance.get(Sales.class).append(sale);
        instance.get(Visits.class).add(new Visited(URI.create("urn:seen")));

        assertThat(instance.get(Sales.class).latest("till", 5)).containsExactly(sale);
        assertThat(instance.get(Visits.class).mightContain(new Visited(URI.create("urn:seen"))))
                .isTrue();
    }

    @Test
    void incompleteConverters_areRefused() {
        record Priced(Money price) {}
        Converter<Money, Long> undirected = Money::cents;
        var toList = ConverterBuilder.writing(Money.class, ArrayList.class, money -> new ArrayList<>())
                .andReading(list -> new Money(0));

        assertThatThrownBy(() -> Conversions.of(List.of(undirected)))
                .hasMessageContaining("either @ReadingConverter or @WritingConverter");
        assertThatThrownBy(() -> new EntityModel<>(Priced.class, Conversions.of(List.of(new MoneyWriter()))))
                .hasMessageContaining("Add a @ReadingConverter from Long to Money");
        assertThatThrownBy(() -> new EntityModel<>(Priced.class, Conversions.of(List.of(toList))))
                .hasMessageContaining("Priced.price has a converter to ArrayList, which no column holds");
    }
}
