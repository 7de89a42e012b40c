package io.tieredstore.coexistence;

import io.tieredstore.annotation.Counter;
import io.tieredstore.repository.TieredRepository;
import org.springframework.data.annotation.Id;

interface Likes extends TieredRepository<Likes.Count, Long> {
    record Count(@Id Long id, @Counter long likes) {}

    long incrementLikes(Long id, long delta);
}
