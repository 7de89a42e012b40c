package io.tieredstore.repository.internal;

import io.tieredstore.membership.MembershipFilter;
import io.tieredstore.repository.MembershipRepository;
import java.util.Collections;
import java.util.List;

/** The methods that every {@link MembershipRepository} has. */
final class SimpleMembershipRepository<T> implements MembershipRepository<T> {

    private final MembershipFilter<T> filter;

    SimpleMembershipRepository(MembershipFilter<T> filter) {
        this.filter = filter;
    }

    @Override
    public void add(T value) {
        addAll(Collections.singletonList(value));
    }

    @Override
    public void addAll(Iterable<? extends T> values) {
        filter.addAll(SimpleTieredRepository.listOf(values, "values"));
    }

    @Override
    public boolean mightContain(T value) {
        return mightContainEach(Collections.singletonList(value)).get(0);
    }

    @Override
    public List<Boolean> mightContainEach(Iterable<? extends T> values) {
        return filter.mightContain(SimpleTieredRepository.listOf(values, "values"));
    }
}
