package io.tieredstore.benchmarks.posts.rivals;

import static java.util.Objects.requireNonNull;

import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Schema;
import io.tieredstore.benchmarks.posts.Post;
import io.tieredstore.id.IdLayout;
import io.tieredstore.routing.Routing;
import io.tieredstore.routing.TableName;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.shardingsphere.sharding.api.sharding.complex.ComplexKeysShardingAlgorithm;
import org.apache.shardingsphere.sharding.api.sharding.complex.ComplexKeysShardingValue;
import org.apache.shardingsphere.sharding.api.sharding.standard.PreciseShardingValue;
import org.apache.shardingsphere.sharding.api.sharding.standard.RangeShardingValue;
import org.apache.shardingsphere.sharding.api.sharding.standard.StandardShardingAlgorithm;

/** Where rivals find a post and its index row: in the tables that ours uses, hash first and then month. */
public final class PostTables {
    public static final String CONTENT = "post";
    public static final String INDEX = "post_by_author_id";

    private static final AtomicLong LAST_ID = new AtomicLong();

    private PostTables() {}

    /** Makes empty tables, defined exactly as ours are. */
    public static Schema copyDefinitions(Schema ours, Schema theirs) {
        ours.copyDefinitions(CONTENT, theirs);
        ours.copyDefinitions(INDEX, theirs);
        return theirs;
    }

    /** Fails unless the tables hold this many posts, and as many index rows. */
    public static void checkCount(Schema schema, long expected) {
        for (String family : List.of(CONTENT, INDEX)) {
            long count = schema.count(family);
            Bench.check(count == expected, schema + " has " + count + " rows of " + family + ", not " + expected);
        }
    }

    /** Gives a draft its id and first version. The id costs next to nothing, being unique in this JVM only. */
    public static Post identify(Post draft) {
        long floor = IdLayout.DEFAULT.firstIdAt(Instant.now());
        return draft.with(LAST_ID.updateAndGet(last -> Math.max(last + 1, floor)), 0L);
    }

    public static String content(long id) {
        return name(CONTENT, id, id);
    }

    static String index(long authorId, long id) {
        return name(INDEX, authorId, id);
    }

    private static String name(String family, long key, long id) {
        int month = Routing.periodOf(id, ShardPeriod.MONTH, IdLayout.DEFAULT);
        return new TableName(family, Routing.shardOf(key, Post.SHARDS), month).toString();
    }

    /** A class, because ShardingSphere's inline expressions run Groovy and are slower. */
    public static final class ById implements StandardShardingAlgorithm<Long> {
        @Override
        public String doSharding(Collection<String> tables, PreciseShardingValue<Long> id) {
            return content(id.getValue());
        }

        @Override
        public Collection<String> doSharding(Collection<String> tables, RangeShardingValue<Long> ids) {
            return tables;
        }
    }

    /** Routes by authors, and by an id or a range of ids within one month. */
    public static final class ByAuthorAndMonth implements ComplexKeysShardingAlgorithm<Long> {
        @Override
        public Collection<String> doSharding(Collection<String> tables, ComplexKeysShardingValue<Long> value) {
            Map<String, Collection<Long>> values = value.getColumnNameAndShardingValuesMap();
            Collection<Long> ids = values.get("id");
            long id = ids != null
                    ? ids.iterator().next()
                    : requireNonNull(value.getColumnNameAndRangeValuesMap().get("id"))
                            .lowerEndpoint();
            var chosen = new HashSet<String>();
            requireNonNull(values.get("author_id")).forEach(author -> chosen.add(index(author, id)));
            return chosen;
        }
    }
}
