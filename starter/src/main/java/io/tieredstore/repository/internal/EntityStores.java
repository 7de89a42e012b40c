package io.tieredstore.repository.internal;

import io.tieredstore.entity.Store;
import io.tieredstore.membership.MembershipFilter;
import io.tieredstore.monitor.RepositoryCalls;
import io.tieredstore.stream.StreamStore;

/** Opens what stores a class, with the application's settings for it. */
public interface EntityStores {

    <T> Store<T> of(Class<T> type);

    <T> MembershipFilter<T> filterOf(Class<T> type);

    <T> StreamStore<T> streamOf(Class<T> type);

    /** Where repositories report to. */
    RepositoryCalls calls();
}
