package io.tieredstore.coexistence;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
class Customer {
    @Id
    Long id;

    String name;

    Customer() {}

    Customer(long id, String name) {
        this.id = id;
        this.name = name;
    }
}
