package io.tieredstore.ops.backup;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.counter.EntityCounters;
import io.tieredstore.model.Keys;
import io.tieredstore.ops.job.Run;
import io.tieredstore.support.ByteReader;
import io.tieredstore.support.ByteWriter;
import io.tieredstore.support.Chunks;
import io.tieredstore.support.Lazily;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes and restores the counters of an entity, or of one of its periods. */
final class CounterBackup {

    private static final int KEYS_AT_ONCE = 1000;

    private final EntityCounters<?> counters;
    private final Predicate<Object> meant;
    private final BackupFolder folder;
    private final Run run;

    CounterBackup(
            Catalog catalog,
            String entity,
            @Nullable Integer period,
            EntityCounters<?> counters,
            BackupFolder folder,
            Run run) {
        this.counters = counters;
        this.meant = key -> period == null || catalog.tables(entity).periodOf(key) == period;
        this.folder = folder;
        this.run = run;
    }

    Manifest.CounterFile write() {
        run.say("Writes the counters");
        List<String> names = counters.slots();
        Stream<byte[]> records = Lazily.flatMap(Chunks.of(counters.scan(), KEYS_AT_ONCE), chunk -> {
            run.advance(chunk.size(), 1);
            return chunk.stream().filter(record -> meant.test(record.getKey())).map(record -> {
                var out = new ByteWriter();
                Keys.write(out, record.getKey());
                IntStream.range(0, names.size())
                        .forEach(slot -> out.writeVarLong(record.getValue().get(slot)));
                return out.toBytes();
            });
        });
        return new Manifest.CounterFile(names, folder.write("counters.gz", records));
    }

    // All go first, so that none is left that the backup lacks.
    void restore(Manifest.CounterFile file) {
        run.say("Restores the counters");
        folder.check(file.content());
        Chunks.forEach(
                counters.scan().map(Map.Entry::getKey).filter(meant),
                KEYS_AT_ONCE,
                keys -> overwrite(keys.stream().collect(Collectors.toMap(key -> key, key -> new long[0]))));
        folder.read(file.content(), records -> {
            var values = new HashMap<Object, long[]>();
            for (ByteReader record : records) {
                long[] bySlot = new long[counters.slots().size()];
                values.put(Keys.read(record), bySlot);
                for (String name : file.names()) {
                    long value = record.readVarLong();
                    if (counters.slots().contains(name)) {
                        bySlot[counters.slots().indexOf(name)] = value;
                    }
                }
            }
            overwrite(values);
        });
    }

    private void overwrite(Map<Object, long[]> values) {
        run.confirm();
        counters.overwrite(values);
    }
}
