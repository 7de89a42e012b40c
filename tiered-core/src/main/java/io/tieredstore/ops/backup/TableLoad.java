package io.tieredstore.ops.backup;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.catalog.Placement;
import io.tieredstore.catalog.TableDdl;
import io.tieredstore.catalog.TableFacts;
import io.tieredstore.model.RowCodec;
import io.tieredstore.model.TableFamily;
import io.tieredstore.ops.job.Run;
import io.tieredstore.sql.Table;
import io.tieredstore.support.ByteWriter;
import io.tieredstore.support.Hashes;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataIntegrityViolationException;

/** Fills a new table with a backup's rows of one shard, reads them back, and compares. */
final class TableLoad {

    /** The rows of a table, in any order. */
    private record Digest(long count, long sum) {
        static final Digest EMPTY = new Digest(0, 0);
    }

    private final MessageDigest sha256 = Hashes.sha256();
    private final BackupFolder folder;
    private final Run run;
    private final FamilyRows rows;
    private final RowCodec codec;
    private Digest loaded = Digest.EMPTY;
    private Digest stored = Digest.EMPTY;

    /** {@code family} is as the backup has it. */
    TableLoad(Catalog catalog, TableFamily family, BackupFolder folder, Run run) {
        this.folder = folder;
        this.run = run;
        this.rows = new FamilyRows(catalog, family.name(), family.columns());
        this.codec = new RowCodec(family.columns());
    }

    /** Makes {@code load}, which is to take the place of {@code table}. */
    void fill(Table load, Table table, Placement.Shard shard, List<Manifest.TableFile> files) {
        run.say("Loads " + table.name());
        TableDdl.create(
                load,
                rows.tables().stored().family(),
                TableFacts.exists(table) ? TableFacts.secondaryKeys(table) : List.of());
        for (Manifest.TableFile file : files) {
            folder.check(file.content());
            folder.read(file.content(), records -> {
                List<@Nullable Object[]> page = records.stream()
                        .<@Nullable Object[]>map(codec::read)
                        .filter(row -> shard.equals(file.shard())
                                || shard.has(rows.keyParts(row).get(0)))
                        .toList();
                load.database().work().execute(rows.sql().insert(load, page));
                loaded = counting(loaded, page);
            });
        }
        rows.pages(load, load.database()::work).forEach(page -> stored = counting(stored, page));
        if (!stored.equals(loaded)) {
            throw new DataIntegrityViolationException("The rows loaded for " + table.name()
                    + " differ from the backup's, and no table was replaced. They may not fit the present columns.");
        }
    }

    private Digest counting(Digest digest, List<@Nullable Object[]> page) {
        long sum = digest.sum();
        for (@Nullable Object[] row : page) {
            // The column's scale may have changed.
            var plain = new Object[row.length];
            Arrays.setAll(plain, i -> row[i] instanceof BigDecimal number ? number.stripTrailingZeros() : row[i]);
            sum += ByteBuffer.wrap(
                            sha256.digest(codec.write(new ByteWriter(), plain).toBytes()))
                    .getLong();
        }
        run.advance(page.size(), 2);
        return new Digest(digest.count() + page.size(), sum);
    }
}
