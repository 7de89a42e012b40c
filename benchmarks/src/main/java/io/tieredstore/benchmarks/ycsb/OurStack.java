package io.tieredstore.benchmarks.ycsb;

import io.tieredstore.benchmarks.harness.Application;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.OptimisticLockingFailureException;

/** The repository with its defaults. An update reads the entity and saves it, again if another came first. */
record OurStack(Application application, UserRepository users) implements Stack {

    private static final int MAX_ATTEMPTS = 10_000;

    @Override
    public String name() {
        return Contender.OURS;
    }

    @Override
    public @Nullable User read(String id) {
        return users.findById(id).orElse(null);
    }

    @Override
    public void update(String id, String field, String value) {
        for (int attempt = 1; ; attempt++) {
            try {
                users.save(users.findById(id).orElseThrow().with(field, value));
                return;
            } catch (OptimisticLockingFailureException conflict) {
                Bench.check(attempt < MAX_ATTEMPTS, "An update keeps meeting conflicts");
            }
        }
    }

    @Override
    public void insert(User user) {
        users.insert(user);
    }

    @Override
    public void settle() {
        application.awaitDatabus();
    }
}
