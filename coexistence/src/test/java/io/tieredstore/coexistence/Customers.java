package io.tieredstore.coexistence;

import org.springframework.data.repository.CrudRepository;

/** JPA's, though only its entity says so. */
interface Customers extends CrudRepository<Customer, Long> {}
