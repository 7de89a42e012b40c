package io.tieredstore.cache;

import io.tieredstore.support.ByteReader;
import java.util.Collection;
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

    /** About how much heap a shared object takes for each byte of its encoding. */
    default int heapPerByte() {
        return 2;
    }

    /** Hears of keys that other instances or plain SQL have changed. */
    default void changed(Collection<Object> keys) {}
}
