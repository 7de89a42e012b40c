package io.tieredstore.benchmarks.membership;

import io.tieredstore.repository.MembershipRepository;

public interface SeenRepository extends MembershipRepository<Seen> {}
