package io.tieredstore.ops;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a job is to do. Entities are named as their tables are, and a period is the number in those names, such as 202701.
 * An index can be named in place of an entity.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Task.Move.class, name = "move"),
    @JsonSubTypes.Type(value = Task.Split.class, name = "split"),
    @JsonSubTypes.Type(value = Task.Shard.class, name = "shard"),
    @JsonSubTypes.Type(value = Task.ChangeColumn.class, name = "change-column"),
    @JsonSubTypes.Type(value = Task.DropColumn.class, name = "drop-column"),
    @JsonSubTypes.Type(value = Task.DropPeriod.class, name = "drop-period"),
    @JsonSubTypes.Type(value = Task.RestoreDropped.class, name = "restore-dropped"),
    @JsonSubTypes.Type(value = Task.Backup.class, name = "backup"),
    @JsonSubTypes.Type(value = Task.Restore.class, name = "restore")
})
public sealed interface Task {

    /**
     * Takes tables to another database while they are in use.
     *
     * @param period null for all, future ones included
     * @param shard the number in the tables' names, or null for all
     */
    record Move(
            String entity,
            @Nullable Integer period,
            @Nullable Integer shard,
            String to) implements Task {
        public static Move ofPeriod(String entity, int period, String to) {
            return new Move(entity, period, null, to);
        }

        public static Move ofShard(String entity, int shard, String to) {
            return new Move(entity, null, shard, to);
        }
    }

    /**
     * Gives an entity without periods a multiple of its shards.
     *
     * @param databases that the new shards are spread over, or null for those of the old ones
     */
    record Split(String entity, int shards, @Nullable List<String> databases) implements Task {
        public static Split of(String entity, int shards) {
            return new Split(entity, shards, null);
        }
    }

    /**
     * Moves the rows of an adopted table into shards while it is in use, and renames it.
     *
     * @param databases that the shards are spread over, or null for the table's own
     */
    record Shard(String entity, int shards, @Nullable List<String> databases) implements Task {

        public static Shard of(String entity, int shards) {
            return new Shard(entity, shards, null);
        }
    }

    /** Gives a column another SQL type of the same kind, such as {@code BIGINT} for {@code INT}. */
    record ChangeColumn(String entity, String column, String type) implements Task {}

    record DropColumn(String entity, String column) implements Task {}

    record DropPeriod(String entity, int period) implements Task {}

    /** Brings back what {@link TieredOperations#dropped()} lists under this id. */
    record RestoreDropped(long id) implements Task {}

    /**
     * Writes an entity to a new folder of this name in {@code tiered.backup-folder}.
     *
     * @param period null for all
     */
    record Backup(String entity, @Nullable Integer period, String name) implements Task {}

    /**
     * Replaces tables by what a backup has of them.
     *
     * @param table null for all that it has, and its counters
     */
    record Restore(String name, @Nullable String table) implements Task {}
}
