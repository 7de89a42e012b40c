package io.tieredstore.repository.internal;

import io.tieredstore.entity.EntityStore;

/** Opens the store of an entity class, with the application's settings for it. */
public interface EntityStores {
    <T> EntityStore<T> of(Class<T> type);
}
