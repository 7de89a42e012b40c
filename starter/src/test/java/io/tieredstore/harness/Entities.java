package io.tieredstore.harness;

import io.tieredstore.annotation.CacheTier;
import io.tieredstore.annotation.Cached;
import io.tieredstore.annotation.Counter;
import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.annotation.Unique;
import io.tieredstore.repository.TieredRepository;
import java.util.List;
import java.util.Optional;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.Version;
import org.springframework.data.domain.Limit;

/** The workers' application. A row's fields all follow from its key and version: see {@link Rows}. */
public final class Entities {
    static final List<Class<?>> REPOSITORIES =
            List.of(Posts.class, Cards.class, Accounts.class, Notes.class, Ballasts.class, Tallies.class);
    static final int SHARDS = 2;

    private Entities() {}

    /** An entity with a table. */
    public interface Row {
        Long id();

        Long version();
    }

    @Sharded(shards = SHARDS, period = ShardPeriod.MONTH)
    @IndexContent(owner = "author")
    public record Post(
            @Id Long id, long author, String text, @Version Long version) implements Row {}

    @Sharded(shards = SHARDS, period = ShardPeriod.MONTH)
    @IndexContent(owner = "owner")
    public record Card(@Id Long id, long owner, @Version Long version) implements Row {}

    @Sharded(shards = SHARDS)
    @Cached(tier = CacheTier.MEMCACHED)
    public record Account(
            @Id Long id, @Unique String handle, @Version Long version) implements Row {}

    @Sharded(shards = SHARDS)
    @Cached(local = false)
    public record Note(@Id Long id, String text, @Version Long version) implements Row {}

    @Sharded
    public record Ballast(@Id Long id, @Version Long version) implements Row {}

    public record Tally(@Id Long id, @Counter long hits) {}

    public interface Posts extends TieredRepository<Post, Long> {
        List<Post> findByAuthorOrderByIdDesc(long author, Limit limit);

        List<Long> findIdsByAuthor(long author);

        long countByAuthor(long author);
    }

    public interface Cards extends TieredRepository<Card, Long> {
        List<Long> findIdsByOwner(long owner);
    }

    public interface Accounts extends TieredRepository<Account, Long> {
        Optional<Account> findByHandle(String handle);
    }

    public interface Notes extends TieredRepository<Note, Long> {}

    public interface Ballasts extends TieredRepository<Ballast, Long> {}

    public interface Tallies extends TieredRepository<Tally, Long> {
        long incrementHits(Long id, long delta);
    }
}
