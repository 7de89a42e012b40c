package io.tieredstore.benchmarks.growth;

import io.tieredstore.annotation.CacheTier;
import io.tieredstore.annotation.Cached;
import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.repository.TieredRepository;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.data.annotation.Id;
import org.springframework.data.domain.Limit;
import org.springframework.data.repository.NoRepositoryBean;

/** The same entity in several sizes. All but {@link Followed} have no cache, which would hide how their tables grow. */
public final class Items {

    private Items() {}

    public interface Item {
        @Nullable
        Long id();

        long ownerId();
    }

    @NoRepositoryBean
    public interface Repository<T extends Item> extends TieredRepository<T, Long> {
        List<T> findByOwnerIdIn(Collection<Long> ownerIds, Limit limit);
    }

    @Sharded(name = "usual", shards = 4, period = ShardPeriod.MONTH)
    @IndexContent(owner = "ownerId")
    @Cached(tier = CacheTier.NONE, local = false)
    public record Usual(@Id @Nullable Long id, long ownerId, String body) implements Item {}

    public interface UsualRepository extends Repository<Usual> {}

    @Sharded(name = "more_rows", shards = 4, period = ShardPeriod.MONTH)
    @IndexContent(owner = "ownerId")
    @Cached(tier = CacheTier.NONE, local = false)
    public record MoreRows(@Id @Nullable Long id, long ownerId, String body) implements Item {}

    public interface MoreRowsRepository extends Repository<MoreRows> {}

    @Sharded(name = "more_months", shards = 4, period = ShardPeriod.MONTH)
    @IndexContent(owner = "ownerId")
    @Cached(tier = CacheTier.NONE, local = false)
    public record MoreMonths(@Id @Nullable Long id, long ownerId, String body) implements Item {}

    public interface MoreMonthsRepository extends Repository<MoreMonths> {}

    @Sharded(name = "more_tables", shards = 40, period = ShardPeriod.MONTH)
    @IndexContent(owner = "ownerId")
    @Cached(tier = CacheTier.NONE, local = false)
    public record MoreTables(@Id @Nullable Long id, long ownerId, String body) implements Item {}

    public interface MoreTablesRepository extends Repository<MoreTables> {}

    @Sharded(name = "followed", shards = 4, period = ShardPeriod.MONTH)
    @IndexContent(owner = "ownerId")
    public record Followed(@Id @Nullable Long id, long ownerId, String body) implements Item {}

    public interface FollowedRepository extends Repository<Followed> {}
}
