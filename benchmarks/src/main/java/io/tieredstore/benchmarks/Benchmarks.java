package io.tieredstore.benchmarks;

import static io.tieredstore.benchmarks.harness.Target.atLeast;
import static io.tieredstore.benchmarks.harness.Target.atMost;
import static io.tieredstore.benchmarks.harness.Target.below;

import io.tieredstore.benchmarks.capacity.DatabusCost;
import io.tieredstore.benchmarks.capacity.FanOut;
import io.tieredstore.benchmarks.capacity.IdleCpu;
import io.tieredstore.benchmarks.capacity.Jobs;
import io.tieredstore.benchmarks.capacity.SmallHeap;
import io.tieredstore.benchmarks.counters.CounterBytes;
import io.tieredstore.benchmarks.counters.CounterHot;
import io.tieredstore.benchmarks.counters.CounterSpread;
import io.tieredstore.benchmarks.growth.Growth;
import io.tieredstore.benchmarks.harness.Settings;
import io.tieredstore.benchmarks.harness.Suite;
import io.tieredstore.benchmarks.harness.Target;
import io.tieredstore.benchmarks.membership.MembershipBytes;
import io.tieredstore.benchmarks.membership.MembershipSpeed;
import io.tieredstore.benchmarks.posts.BulkInsert;
import io.tieredstore.benchmarks.posts.FeedWarm;
import io.tieredstore.benchmarks.posts.Insert;
import io.tieredstore.benchmarks.posts.Invalidation;
import io.tieredstore.benchmarks.posts.LocalGet;
import io.tieredstore.benchmarks.posts.MemcachedGet;
import io.tieredstore.benchmarks.posts.MySqlShare;
import io.tieredstore.benchmarks.posts.SharedGetAlone;
import io.tieredstore.benchmarks.posts.SharedGetCrowd;
import io.tieredstore.benchmarks.posts.SharedMultiGet;
import io.tieredstore.benchmarks.posts.SqlGet;
import io.tieredstore.benchmarks.posts.SustainedInsert;
import io.tieredstore.benchmarks.posts.TimelineCold;
import io.tieredstore.benchmarks.startup.StartupGrowth;
import io.tieredstore.benchmarks.streams.StreamAppend;
import io.tieredstore.benchmarks.streams.StreamBulk;
import io.tieredstore.benchmarks.sweep.CountersAndFilters;
import io.tieredstore.benchmarks.sweep.Http;
import io.tieredstore.benchmarks.sweep.Queries;
import io.tieredstore.benchmarks.sweep.Reads;
import io.tieredstore.benchmarks.sweep.Streams;
import io.tieredstore.benchmarks.sweep.Writes;
import io.tieredstore.benchmarks.ycsb.Workload;
import java.io.IOException;

/** The list of rows, in the order in which they run. */
public final class Benchmarks {
    private Benchmarks() {}

    public static void main(String[] arguments) throws IOException {
        var suite = new Suite()
                .add("local-get", atLeast(4), new LocalGet())
                .add("shared-get-1", atLeast(0.85), new SharedGetAlone())
                .add("shared-get-64", atLeast(2), new SharedGetCrowd())
                .add("shared-multi-get", atLeast(0.8), new SharedMultiGet())
                .add("sql-get", atLeast(2), new SqlGet())
                .add("timeline-cold", atLeast(2), new TimelineCold())
                .add("feed-warm", atLeast(20), new FeedWarm())
                // After the other rows on its data set, whose catalog it leaves with a server that is gone.
                .add("memcached-get-64", atLeast(1.5), new MemcachedGet())
                // The crowd first, since one thread makes too few calls to get either side's code compiled.
                .add("insert-64", atLeast(2), new Insert(64))
                .add("insert-1", atLeast(1.3), new Insert(1))
                .add("bulk-insert", atLeast(0.7), new BulkInsert())
                .add("invalidation-ms", atMost(5), Invalidation.bySave())
                .add("sql-invalidation-ms", atMost(25), Invalidation.byPlainSql())
                .add("mysql-share", below(1), new MySqlShare())
                .add("counter-hot", atLeast(2.5), new CounterHot())
                .add("counter-spread", atLeast(1), new CounterSpread())
                .add("counter-bytes", atMost(20), new CounterBytes())
                .add("membership", atLeast(4), new MembershipSpeed())
                .add("membership-bytes", atMost(1.5), new MembershipBytes())
                .add("stream-append", atLeast(3), new StreamAppend())
                .add("stream-bulk", atLeast(0.8), new StreamBulk())
                .add("ycsb-a", Target.NONE, Workload.A)
                .add("ycsb-b", atLeast(2), Workload.B)
                .add("ycsb-c", Target.NONE, Workload.C)
                .add("ycsb-d", Target.NONE, Workload.D)
                .add("ycsb-f", Target.NONE, Workload.F)
                .add("sustained-insert", Target.NONE, new SustainedInsert())
                .add("databus-cost", Target.NONE, new DatabusCost())
                .add("fan-out", Target.NONE, new FanOut())
                .add("idle-cpu", below(3), new IdleCpu())
                .add("sweep-reads", Target.NONE, new Reads())
                .add("sweep-queries", Target.NONE, new Queries())
                .add("sweep-writes", Target.NONE, new Writes())
                .add("sweep-counters", Target.NONE, new CountersAndFilters())
                .add("sweep-streams", Target.NONE, new Streams())
                .add("sweep-http", Target.NONE, new Http())
                .add("jobs", Target.NONE, new Jobs())
                .add("growth", Target.NONE, new Growth())
                .add("small-heap", Target.NONE, new SmallHeap())
                // Last, because its tables stay on the server.
                .add("startup-growth", atMost(1.5), new StartupGrowth());
        // Some rivals leave threads running.
        System.exit(suite.run(Settings.fromSystemProperties()) ? 0 : 1);
    }
}
