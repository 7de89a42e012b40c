package io.tieredstore.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collection;
import java.util.List;

/** Names a region's keys in the shared tier. The name has no epoch or fingerprint, so any release can drop it. */
record SharedKeys(String prefix) {

    SharedKeys(String storeId, String region) {
        this("t:" + storeId + ":" + region + ":");
    }

    byte[] of(Object key) {
        return (prefix + key).getBytes(UTF_8);
    }

    List<byte[]> of(Collection<Object> keys) {
        return keys.stream().map(this::of).toList();
    }
}
