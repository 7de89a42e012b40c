package io.tieredstore.coexistence;

import org.springframework.data.repository.CrudRepository;

interface Carts extends CrudRepository<Cart, String> {}
