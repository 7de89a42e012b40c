package io.tieredstore.sample.device;

import io.tieredstore.repository.StreamRepository;

public interface ReadingRepository extends StreamRepository<Reading> {}
