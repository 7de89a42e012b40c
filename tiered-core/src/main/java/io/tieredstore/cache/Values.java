package io.tieredstore.cache;

import io.tieredstore.support.ByteReader;
import java.util.List;
import java.util.Map;

/** What a read-through caches: how values are loaded, and how their bytes become objects. */
public interface Values<V> {

    /** Differs between releases whose bytes the other would misread. */
    long fingerprint();

    /** Whether one object may be given to all callers. */
    boolean areImmutable();

    V decode(ByteReader in);

    /** Reads the primary on the library's own connections. Keys without a value are left out. */
    Map<Object, byte[]> load(List<Object> keys);
}
