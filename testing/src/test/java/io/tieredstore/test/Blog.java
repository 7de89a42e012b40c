package io.tieredstore.test;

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
import java.util.List;
import java.util.Optional;
import org.apache.ibatis.annotations.Update;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.data.annotation.Id;

/** The application under test. */
@SpringBootApplication
class Blog {
    @Sharded(shards = 16, period = ShardPeriod.MONTH)
    @IndexContent(owner = "authorId")
    record Post(@Id Long id, long authorId, String text) {}

    interface Posts extends TieredRepository<Post, Long> {
        List<Post> findByAuthorId(long authorId);

        long countByAuthorId(long authorId);
    }

    @Sharded(shards = 2)
    record Attachment(@Id Long postId, String url) {}

    interface Attachments extends TieredRepository<Attachment, Long> {}

    @Sharded(shards = 2)
    @Cached(tier = CacheTier.MEMCACHED)
    record Account(@Id Long id, @Unique String handle) {}

    interface Accounts extends TieredRepository<Account, Long> {
        Optional<Account> findByHandle(String handle);
    }

    @Sharded
    record AuditEntry(@Id Long id, String text) {}

    interface AuditEntries extends TieredRepository<AuditEntry, Long> {}

    record Stats(@Id Long postId, @Counter(maxAge = "1h") long likes) {}

    interface StatsRepository extends TieredRepository<Stats, Long> {
        long incrementLikes(Long postId);
    }

    @Membership(expected = 1000)
    record Seen(long userId, long postId) {}

    interface SeenRepository extends MembershipRepository<Seen> {}

    @DeviceStream(device = "device", time = "at", shards = 1)
    record Reading(String device, Instant at) {}

    interface Readings extends StreamRepository<Reading> {}

    @Adopted(table = "orders")
    record Purchase(@Id Long id, String item) {}

    interface Purchases extends TieredRepository<Purchase, Long> {}

    interface PostSql {
        @Update("UPDATE ${table} SET text = ''")
        int blank();
    }
}
