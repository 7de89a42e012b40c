package io.tieredstore.benchmarks.ycsb;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Vector;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.Status;
import site.ycsb.StringByteIterator;

/** What YCSB's client calls. It makes one for each thread, by name. */
public final class Binding extends DB {

    static final AtomicReference<@Nullable Stack> NEXT = new AtomicReference<>();

    private final Stack stack = requireNonNull(NEXT.get());

    @Override
    public Status read(String table, String key, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
        User user = stack.read(key);
        if (user == null) {
            return Status.NOT_FOUND;
        }
        List<String> values = user.values();
        boolean whole = user.id().equals(key);
        for (int i = 0; i < values.size(); i++) {
            whole &= values.get(i).length() == User.FIELD_BYTES;
            result.put(User.FIELDS.get(i), new StringByteIterator(values.get(i)));
        }
        return whole ? Status.OK : Status.UNEXPECTED_STATE;
    }

    @Override
    public Status update(String table, String key, Map<String, ByteIterator> values) {
        values.forEach((field, value) -> stack.update(key, field, value.toString()));
        return Status.OK;
    }

    @Override
    public Status insert(String table, String key, Map<String, ByteIterator> values) {
        stack.insert(User.of(
                key,
                User.FIELDS.stream()
                        .map(field -> requireNonNull(values.get(field)).toString())
                        .toList(),
                null));
        return Status.OK;
    }

    // Workloads A to D and F neither scan nor delete.
    @Override
    @SuppressWarnings("NonApiType")
    public Status scan(
            String table, String first, int count, Set<String> fields, Vector<HashMap<String, ByteIterator>> result) {
        return Status.NOT_IMPLEMENTED;
    }

    @Override
    public Status delete(String table, String key) {
        return Status.NOT_IMPLEMENTED;
    }
}
