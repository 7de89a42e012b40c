package io.tieredstore.benchmarks.capacity;

import io.tieredstore.repository.TieredRepository;

public interface EventRepository extends TieredRepository<Event, Long> {}
