package io.tieredstore.sample.account;

import io.tieredstore.repository.TieredRepository;
import io.tieredstore.sample.web.Problem;
import java.util.Optional;

public interface AccountRepository extends TieredRepository<Account, Long> {

    Optional<Account> findByHandle(String handle);

    default Account require(long id) {
        return findById(id).orElseThrow(() -> Problem.notFound("account " + id));
    }
}
