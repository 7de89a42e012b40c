package io.tieredstore.repository.internal;

import io.micrometer.observation.ObservationRegistry;
import io.tieredstore.entity.Store;
import io.tieredstore.membership.MemberType;
import io.tieredstore.membership.MembershipFilter;
import io.tieredstore.model.Conversions;
import io.tieredstore.monitor.RepositoryCalls;
import io.tieredstore.stream.StreamEntity;
import io.tieredstore.stream.StreamStore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Opens what stores a class, with the application's settings for it. */
public interface EntityStores {

    <T> Store<T> of(Class<T> type);

    <T> MembershipFilter<T> filterOf(MemberType<T> type);

    <T> StreamStore<T> streamOf(StreamEntity<T> entity);

    /** Where repositories report to. */
    RepositoryCalls calls();

    /** Null if calls are not observed. */
    @Nullable
    Supplier<ObservationRegistry> observations();

    Conversions conversions();
}
