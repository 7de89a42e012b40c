package io.tieredstore.sample.post;

import io.tieredstore.repository.MembershipRepository;

public interface SeenRepository extends MembershipRepository<Seen> {}
