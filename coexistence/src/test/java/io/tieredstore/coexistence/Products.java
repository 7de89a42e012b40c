package io.tieredstore.coexistence;

import io.tieredstore.repository.TieredRepository;

interface Products extends TieredRepository<Product, Long> {}
