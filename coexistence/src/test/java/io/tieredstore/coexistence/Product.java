package io.tieredstore.coexistence;

import io.tieredstore.annotation.Adopted;
import jakarta.persistence.Entity;
import org.springframework.data.annotation.Id;

/** One class and one table, which Flyway makes, for both JPA and Tiered Store. */
@Entity
@Adopted(table = "product")
class Product {
    @Id
    @jakarta.persistence.Id
    Long id;

    String name;
}
