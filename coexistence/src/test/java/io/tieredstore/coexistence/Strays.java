package io.tieredstore.coexistence;

import org.springframework.data.repository.CrudRepository;

/** No module can tell that this is its own. */
interface Strays extends CrudRepository<Purchase, Long> {}
