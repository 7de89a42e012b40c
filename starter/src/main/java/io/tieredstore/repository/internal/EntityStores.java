package io.tieredstore.repository.internal;

import io.tieredstore.entity.Store;
import io.tieredstore.membership.MembershipFilter;

/** Opens what stores a class, with the application's settings for it. */
public interface EntityStores {

    <T> Store<T> of(Class<T> type);

    <T> MembershipFilter<T> filterOf(Class<T> type);
}
