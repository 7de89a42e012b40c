package io.tieredstore.benchmarks;

import static io.tieredstore.benchmarks.harness.Target.atLeast;

import io.tieredstore.benchmarks.harness.Settings;
import io.tieredstore.benchmarks.harness.Suite;
import io.tieredstore.benchmarks.posts.LocalGet;
import io.tieredstore.benchmarks.posts.MemcachedGet;
import io.tieredstore.benchmarks.posts.SharedGetAlone;
import io.tieredstore.benchmarks.posts.SharedGetCrowd;
import io.tieredstore.benchmarks.posts.SharedMultiGet;
import io.tieredstore.benchmarks.posts.SqlGet;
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
                .add("memcached-get-64", atLeast(1.5), new MemcachedGet())
                .add("sql-get", atLeast(2), new SqlGet());
        // Some rivals leave threads running.
        System.exit(suite.run(Settings.fromSystemProperties()) ? 0 : 1);
    }
}
