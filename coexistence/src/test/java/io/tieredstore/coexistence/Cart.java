package io.tieredstore.coexistence;

import org.springframework.data.annotation.Id;
import org.springframework.data.redis.core.RedisHash;

@RedisHash("cart")
record Cart(@Id String id, int items) {}
