package io.tieredstore.benchmarks.ycsb;

import io.tieredstore.repository.TieredRepository;

public interface UserRepository extends TieredRepository<User, String> {}
