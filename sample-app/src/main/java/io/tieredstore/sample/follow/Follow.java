package io.tieredstore.sample.follow;

import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.Sharded;
import org.springframework.data.annotation.Id;

/** The key names both accounts, so following twice stores one row. Each index lists one direction. */
@Sharded(shards = 4)
@IndexContent(owner = "followerId")
@IndexContent(owner = "followeeId")
public record Follow(@Id String id, long followerId, long followeeId) {

    public static Follow of(long followerId, long followeeId) {
        return new Follow(key(followerId, followeeId), followerId, followeeId);
    }

    static String key(long followerId, long followeeId) {
        return followerId + ":" + followeeId;
    }

    static long followeeIn(String key) {
        return Long.parseLong(key.substring(key.indexOf(':') + 1));
    }
}
