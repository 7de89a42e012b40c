package io.tieredstore.benchmarks.sweep;

import io.tieredstore.annotation.Adopted;
import io.tieredstore.annotation.CacheTier;
import io.tieredstore.annotation.Cached;
import io.tieredstore.annotation.Counter;
import io.tieredstore.annotation.DeviceStream;
import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.Membership;
import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.annotation.Unique;
import io.tieredstore.repository.MembershipRepository;
import io.tieredstore.repository.StreamRepository;
import io.tieredstore.repository.TieredRepository;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.ibatis.annotations.Select;
import org.jspecify.annotations.Nullable;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.Version;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.Window;

/** One entity for each way of declaring or caching one. */
public final class Entities {

    private Entities() {}

    /** What those without an index have in common. */
    public interface Text {
        String body();
    }

    @Sharded(name = "plain", shards = 4, allowFullScan = true)
    public record Plain(@Id Long id, String body) implements Text {}

    @Sharded(name = "mutable", shards = 4)
    public static class Mutable implements Text {
        @Id
        private Long id;

        private String body;

        public Mutable(Long id, String body) {
            this.id = id;
            this.body = body;
        }

        public Long id() {
            return id;
        }

        @Override
        public String body() {
            return body;
        }
    }

    @Sharded(name = "named", shards = 4)
    public record Named(@Id String id, String body) implements Text {}

    @Sharded(name = "in_redis", shards = 4)
    @Cached(local = false)
    public record InRedis(@Id Long id, String body) implements Text {}

    @Sharded(name = "in_memcached", shards = 4)
    @Cached(tier = CacheTier.MEMCACHED, local = false)
    public record InMemcached(@Id Long id, String body) implements Text {}

    @Sharded(name = "uncached", shards = 4, allowFullScan = true)
    @Cached(tier = CacheTier.NONE, local = false)
    public record Uncached(@Id Long id, String body) implements Text {}

    @Sharded(name = "note", shards = 4, period = ShardPeriod.MONTH)
    @IndexContent(owner = "ownerId")
    public record Note(
            @Id @Nullable Long id,
            long ownerId,
            String body,
            @Version @Nullable Long version) {}

    @Sharded(name = "account", shards = 4)
    public record Account(@Id @Nullable Long id, @Unique String handle, String body) {}

    @Adopted(table = "legacy")
    public record Legacy(@Id Long id, String body) {}

    public record Stats(
            @Id Long id, @Counter long likes, @Counter long views) {}

    @Membership(expected = 10_000_000)
    public record Visit(long id) {}

    @DeviceStream(name = "signal", device = "device", time = "at")
    public record Signal(String device, Instant at, String type, String body) {}

    public interface Plains extends TieredRepository<Plain, Long> {}

    public interface Legacies extends TieredRepository<Legacy, Long> {}

    public interface Mutables extends TieredRepository<Mutable, Long> {}

    public interface Nameds extends TieredRepository<Named, String> {}

    public interface InRedises extends TieredRepository<InRedis, Long> {}

    public interface InMemcacheds extends TieredRepository<InMemcached, Long> {}

    public interface Uncacheds extends TieredRepository<Uncached, Long> {}

    public interface Notes extends TieredRepository<Note, Long> {
        Window<Note> findByOwnerIdOrderByIdDesc(long ownerId, ScrollPosition position, Limit limit);

        List<Note> findByOwnerIdIn(Collection<Long> ownerIds, Limit limit);

        Stream<Note> findByOwnerId(long ownerId);

        List<Long> findIdsByOwnerId(long ownerId);

        long countByOwnerId(long ownerId);

        boolean existsByOwnerId(long ownerId);

        long deleteByOwnerId(long ownerId);
    }

    public interface Accounts extends TieredRepository<Account, Long> {
        Optional<Account> findByHandle(String handle);
    }

    public interface StatsRepository extends TieredRepository<Stats, Long> {
        long incrementLikes(Long id);

        Map<Long, Long> incrementLikes(Map<Long, Long> deltas);

        void setViews(Long id, long value);

        void setCounters(Iterable<Stats> stats);
    }

    public interface Visits extends MembershipRepository<Visit> {}

    public interface Signals extends StreamRepository<Signal> {}

    public interface OwnSql {
        @Select("SELECT body FROM ${table} WHERE id = #{id}")
        String body(long id);

        @Select("SELECT COUNT(*) FROM ${table}")
        long count();
    }
}
