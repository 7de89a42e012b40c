package io.tieredstore.ops;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.ops.backup.BackupWork;
import io.tieredstore.ops.backup.RestoreWork;
import io.tieredstore.ops.drop.DropPeriodWork;
import io.tieredstore.ops.drop.RestoreDroppedWork;
import io.tieredstore.ops.job.Stores;
import io.tieredstore.ops.job.Work;
import io.tieredstore.ops.move.ChangeColumnWork;
import io.tieredstore.ops.move.DropColumnWork;
import io.tieredstore.ops.move.MoveWork;
import io.tieredstore.ops.move.ShardWork;
import io.tieredstore.ops.move.SplitWork;
import io.tieredstore.ops.schema.Instances;
import java.util.function.Function;

/** Knows which work does which task. */
record Works(Catalog catalog, Instances instances, Stores stores, OperationSettings settings, boolean databus)
        implements Function<Task, Work> {

    @Override
    public Work apply(Task task) {

        if (task instanceof Task.Move move) {
            return new MoveWork(move, catalog, instances, databus);
        } else if (task instanceof Task.Split split) {
            return new SplitWork(split, catalog, instances, databus);
        } else if (task instanceof Task.Shard shard) {
            return new ShardWork(shard, catalog, instances, stores, databus);
        } else if (task instanceof Task.ChangeColumn change) {
            return new ChangeColumnWork(change, catalog, instances, databus);
        } else if (task instanceof Task.DropColumn drop) {
            return new DropColumnWork(drop, catalog, instances, databus);
        } else if (task instanceof Task.DropPeriod drop) {
            return new DropPeriodWork(drop, catalog);
        } else if (task instanceof Task.RestoreDropped restore) {
            return new RestoreDroppedWork(restore, catalog);
        } else if (task instanceof Task.Backup backup) {
            return new BackupWork(backup, catalog, stores, settings.backupFolder());
        }
        return new RestoreWork((Task.Restore) task, catalog, stores, settings.backupFolder());
    }
}
